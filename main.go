// Tabwarden gives AI agents a real Chrome as MCP tools, under default-deny guards.
package main

import (
	"os"

	"github.com/tabwarden/tabwarden/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
