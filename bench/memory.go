package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// residentMiB sums the server's process, those it detached, and their descendants. Chrome is our
// child, not theirs. It is 0 where there is no /proc.
func (s *server) residentMiB() float64 {
	if s.process == nil {
		return 0
	}
	children, residentKiB := map[int][]int{}, map[int]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file) // the process may have gone
		pid, parent := statusField(status, "Pid"), statusField(status, "PPid")
		children[parent] = append(children[parent], pid)
		residentKiB[pid] = statusField(status, "VmRSS")
	}
	total := 0
	for queue := append(s.detached(), s.process.Process.Pid); len(queue) > 0; queue = queue[1:] {
		total += residentKiB[queue[0]]
		delete(residentKiB, queue[0]) // a daemon may still be a descendant too
		queue = append(queue, children[queue[0]]...)
	}
	return float64(total) / 1024
}

func statusField(status []byte, name string) (value int) {
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value)
	return value
}
