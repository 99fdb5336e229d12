package memory

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// ShedProgram unmaps the program's own read-only pages, which come back from the page cache as they are used.
// Go's start-up touches the tables of all that is linked, the model SDKs included, and most never again.
func ShedProgram() {
	self, _ := os.Executable()
	listing, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	isReadOnly := false
	for line := range strings.Lines(string(listing)) {
		var access string
		if line[0] < 'A' || line[0] > 'Z' {
			_, _ = fmt.Sscanf(line, "%x-%x %s", &start, &end, &access)
			isReadOnly = strings.HasPrefix(access, "r-") && self != "" && strings.HasSuffix(line, " "+self+"\n")
		} else if words := strings.Fields(line); words[0] == "Anonymous:" || words[0] == "Swap:" {
			// A page that a loader or a debugger has written to would lose that.
			isReadOnly = isReadOnly && words[1] == "0"
		} else if isReadOnly && words[0] == "VmFlags:" {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
