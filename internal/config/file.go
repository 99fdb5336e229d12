package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/tabwarden/tabwarden/internal/tomlfile"
)

type keyPath = tomlfile.Path

// problem is a mistake in the value at a path.
type problem struct {
	path    keyPath
	message string
}

func problemAt(path keyPath, format string, args ...any) *problem {
	return &problem{path, fmt.Sprintf(format, args...)}
}

func (c *Config) readFile(path string) error {
	file, err := tomlfile.Read(path, "config")
	if err != nil {
		return err
	}
	found := checkShape(file.Document, reflect.TypeFor[Config](), "", nil)
	if found == nil {
		if _, err := toml.Decode(file.Text, c); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		found = c.checkMeaning()
	}
	if found != nil {
		return fmt.Errorf("%s: %s", file.Where(found.path), found.message)
	}
	c.File = path
	c.Workspace.Root, c.Clips.Root = besideFile(path, c.Workspace.Root), besideFile(path, c.Clips.Root)
	if strings.ContainsAny(c.Browser.Path, `/\`) {
		c.Browser.Path = besideFile(path, c.Browser.Path)
	}
	return nil
}

// besideFile anchors a path to the config file, as an MCP client starts us in a directory of its choosing.
func besideFile(file, path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
