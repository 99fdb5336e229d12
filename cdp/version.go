package cdp

import (
	"fmt"
	"strings"
)

// oldestChrome is the first with all the commands and events that we use. The extension's manifest repeats it.
const oldestChrome = 149

// CheckVersion says if a browser's Product, such as "Chrome/130.0.6723.58", is too old.
func CheckVersion(product string) error {
	_, version, _ := strings.Cut(product, "/")
	var major int
	if _, err := fmt.Sscanf(version, "%d.", &major); err == nil && major < oldestChrome {
		return fmt.Errorf("%s is too old: tabwarden needs version %d or later. Update the browser", product, oldestChrome)
	}
	return nil
}
