package clip

import "strings"

// popular is how many of a project's pages make a whole site, or a top folder of one, count as the project's.
const popular = 3

// sharedHosts hold many people's unrelated pages. The number is how many segments name one owner's part, if any do.
var sharedHosts = []struct {
	domain     string
	ownerDepth int
}{
	{"github.com", 2}, {"gitlab.com", 2}, {"codeberg.org", 2}, {"bitbucket.org", 2}, {"huggingface.co", 2}, {"reddit.com", 2},
	{"medium.com", 1}, {"dev.to", 1}, {"x.com", 1}, {"bsky.app", 2},
	{"wikipedia.org", 0}, {"youtube.com", 0}, {"google.com", 0}, {"stackoverflow.com", 0}, {"stackexchange.com", 0}, {"ycombinator.com", 0},
	{"arxiv.org", 0}, {"archive.org", 0}, {"linkedin.com", 0}, {"facebook.com", 0}, {"instagram.com", 0}, {"npmjs.com", 0}, {"pypi.org", 0},
	{"pkg.go.dev", 0}, {"amazon.com", 0}, {"amazon.co.uk", 0}, {"amazon.de", 0}, {"ebay.com", 0}, {"etsy.com", 0},
}

func ownerDepth(host string) (depth int, isShared bool) {
	for _, shared := range sharedHosts {
		if strings.HasSuffix("."+host, "."+shared.domain) {
			return shared.ownerDepth, true
		}
	}
	return 0, false
}

// placesOf returns the places where more of a project is likely to lie, given its distinct pages.
func placesOf(pages map[string]address) map[string]bool {
	places, counts := map[string]bool{}, map[string]int{}
	for _, page := range pages {
		depth := len(page.segments)
		if owner, isShared := ownerDepth(page.host); isShared {
			if owner > 0 && depth >= owner {
				places[page.place(owner)] = true
			}
			continue
		}
		// With a query, as in /watch?v=1, the path is that of many unrelated pages.
		if depth > 0 && page.isPlain() {
			places[page.place(depth)] = true
		}
		if depth > 2 {
			places[page.place(depth-1)] = true
		}
		for shallow := range min(depth, 1) + 1 {
			if counts[page.place(shallow)]++; counts[page.place(shallow)] >= popular {
				places[page.place(shallow)] = true
			}
		}
	}
	return places
}
