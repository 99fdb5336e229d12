package main

import (
	"cmp"
	"fmt"
	"slices"
)

type metric struct {
	unit string
	of   func(*result) float64
}

var (
	duration = metric{"ms", func(r *result) float64 { return median(r.ms) }}
	tokens   = metric{"tokens", func(r *result) float64 { return median(r.tokens) }}
	memory   = metric{"MiB", func(r *result) float64 { return r.memory }}
)

// rivals says which peers a goal is against.
type rivals string

const (
	anyPeer    rivals = "any peer"
	waiting    rivals = "peers that wait"
	notWaiting rivals = "peers that don't wait"
	itself     rivals = "itself, not recording"
	unblocked  rivals = "itself, not blocking"
	noPeer     rivals = "a fixed limit"
)

// goal bounds tabwarden's figure: to a share of the best rival's, or, with none, to a fixed limit.
type goal struct {
	row     string
	metric  metric
	against rivals
	most    float64
}

func faster(times float64) float64 { return 1 / times }

var goals = []goal{
	{"click-form", duration, waiting, faster(2)},
	{"click-form", duration, notWaiting, faster(1.25)},
	{"task-todo", duration, waiting, faster(2)},
	{"task-todo", duration, notWaiting, faster(1.25)},
	{"task-form", duration, waiting, faster(2)},
	{"task-form", duration, notWaiting, faster(1.25)},
	{"task-todo", tokens, anyPeer, 0.5},
	{"task-form", tokens, anyPeer, 0.5},
	{"click-large", duration, waiting, faster(5)},
	{"click-large", duration, notWaiting, faster(5)},
	{"look-large", duration, anyPeer, faster(2)},
	{"look-huge", duration, anyPeer, faster(2)},
	{"tree-small", duration, anyPeer, faster(1)},
	{"tree-large", duration, anyPeer, faster(2)},
	{"tree-large", tokens, anyPeer, 0.5},
	{"tree-huge", duration, anyPeer, faster(2)},
	{"tree-huge", tokens, anyPeer, 0.6},
	{"fill", duration, anyPeer, faster(1)},
	{"screenshot", duration, anyPeer, faster(1)},
	{"start", duration, anyPeer, faster(1)},
	{"query-console", duration, anyPeer, faster(1)},
	{"query-network", duration, anyPeer, faster(1)},
	{"summary", tokens, noPeer, 500},
	{"load-busy", duration, itself, 1.1},
	{"load-large", duration, itself, 1.1},
	{"ads-small", duration, unblocked, 1.1},
	{"ads-busy", duration, unblocked, 1.1},
	{"ads-large", duration, unblocked, 1.1},
	{"flood", memory, noPeer, 100},
	{"tools", tokens, anyPeer, 0.6},
	{"task-form", memory, noPeer, 40},
	{"tree-huge", memory, anyPeer, 0.25},
}

func goalTable(all results) string {
	var lines [][]string
	for _, g := range goals {
		ours := all.where(func(r *result) bool {
			return r.row.id == g.row && (r.server.name == tabwarden.name || r.server.name == blocking.name)
		})
		if len(ours) > 0 {
			lines = append(lines, append([]string{ours[0].row.title + ": " + g.metric.unit, string(g.against), g.floor(all)}, g.judge(all, g.best(ours))...))
		}
	}
	return table([]string{"Goal", "Against", "Chrome's floor", "tabwarden", "Best peer", "Ratio", "Wanted", "Outcome", "Without run_code"}, lines)
}

func (g goal) floor(all results) string {
	bare := g.best(all.where(func(r *result) bool { return r.row.id == g.row && r.way.name == floorWay }))
	if bare == nil || g.metric.unit != duration.unit {
		return ""
	}
	return figure(g.metric.of(bare))
}

func (g goal) judge(all results, ours *result) []string {
	if ours == nil {
		return []string{"failed", "", "", "", "missed", ""}
	}
	value := g.metric.of(ours)
	rivals := all.where(func(r *result) bool { return r.row.id == g.row && all.isAmong(g.against, r.server) })
	rival := g.best(rivals)
	switch {
	case value == 0 || (rival == nil && g.against != noPeer):
		return []string{figure(value), "", "", "", "not measured", ""}
	case g.against == noPeer:
		return []string{figure(value), "", "", figure(g.most), outcome(value <= g.most), ""}
	}
	theirs := g.metric.of(rival)
	// Running arbitrary code is a different kind of tool, so the next best is shown beside it.
	without := ""
	if next := g.best(rivals.where(func(r *result) bool { return r.way.name != byCode })); next != nil && next != rival {
		share := value / g.metric.of(next)
		without = g.ratio(share) + ", " + outcome(share <= g.most)
	}
	return []string{figure(value), figure(theirs) + ", " + rival.label(), g.ratio(value / theirs), g.ratio(g.most), outcome(value/theirs <= g.most), without}
}

// best returns the verified result with the lowest figure, if there is one.
func (g goal) best(among results) *result {
	verified := among.where(func(r *result) bool { return r.err == nil })
	if len(verified) == 0 {
		return nil
	}
	return slices.MinFunc(verified, func(a, b *result) int { return cmp.Compare(g.metric.of(a), g.metric.of(b)) })
}

func (g goal) ratio(share float64) string {
	if g.metric.unit == duration.unit {
		return fmt.Sprintf("%.2fx as fast", 1/share)
	}
	return fmt.Sprintf("%.2fx", share)
}

// isAmong counts a peer as waiting if it showed the result of waitsRow in every round. Without that
// row, it is neither waiting nor not.
func (all results) isAmong(group rivals, s *server) bool {
	if name := map[rivals]string{itself: unrecorded.name, unblocked: notBlocking.name}[group]; name != "" {
		return s.name == name
	}
	if !s.isPeer() || group == noPeer {
		return false
	}
	probe := all.where(func(r *result) bool { return r.row.id == waitsRow && r.server == s && r.err == nil })
	return group == anyPeer || len(probe) > 0 && (probe[0].sawCode == len(probe[0].ms)) == (group == waiting)
}

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}
