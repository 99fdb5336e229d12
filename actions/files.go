package actions

import (
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

const byteOrderMark = "\uFEFF"

type fileListInput struct {
	Path string `arg:"path" about:"Default: the workspace's top"`
	paged
}

func fileListTool() *Tool {
	return define(Tool{
		Name: "file_list", Capability: guards.Files,
		Description: "List a folder of the person's workspace. Folders end in /.",
	}, func(_ context.Context, c *call, in *fileListInput) error {
		return c.readFolder(in.Cursor, func(folder guards.Folder) (string, error) {
			names, err := folder.List(in.Path)
			return strings.Join(names, "\n"), err
		})
	})
}

type fileReadInput struct {
	Path string `arg:"path,required"`
	paged
}

func fileReadTool() *Tool {
	return define(Tool{
		Name: "file_read", Capability: guards.Files,
		Description: "Read a text file of the workspace.",
	}, func(_ context.Context, c *call, in *fileReadInput) error {
		return c.readFolder(in.Cursor, func(folder guards.Folder) (string, error) {
			file, err := folder.Read(in.Path)
			if err == nil && !file.Exists {
				err = noSuchFile(file)
			}
			return strings.ReplaceAll(strings.TrimPrefix(file.Text, byteOrderMark), "\r\n", "\n"), err
		})
	})
}

func (c *call) readFolder(cursor string, read func(guards.Folder) (string, error)) error {
	folder, err := c.visit.Folder()
	if err != nil {
		return err
	}
	if cursor != "" {
		return c.resume(cursor)
	}
	text, err := read(folder)
	if err == nil {
		c.show(text, "It is empty.")
	}
	return err
}

func noSuchFile(file workspace.File) error {
	return fault.New(fault.NotFound, "there is no file %q in the workspace. Look for it with file_list.", file.Path)
}

type fileWriteInput struct {
	Path string  `arg:"path,required"`
	Text *string `arg:"text,required"`
}

func fileWriteTool() *Tool {
	return define(Tool{
		Name: "file_write", Capability: guards.Files, Effect: Changes,
		Description: "Create a file in the workspace, or replace all its text. The person approves the diff.",
	}, func(ctx context.Context, c *call, in *fileWriteInput) error {
		return c.changeFile(ctx, in.Path, func(file workspace.File) (string, error) {
			if strings.HasPrefix(file.Text, byteOrderMark) {
				return byteOrderMark + withEndingsOf(file, strings.TrimPrefix(*in.Text, byteOrderMark)), nil
			}
			return withEndingsOf(file, *in.Text), nil
		})
	})
}

type fileEditInput struct {
	Path string  `arg:"path,required"`
	Old  string  `arg:"old,required" about:"Text that the file has exactly once"`
	New  *string `arg:"new,required"`
}

func fileEditTool() *Tool {
	return define(Tool{
		Name: "file_edit", Capability: guards.Files, Effect: Changes,
		Description: "Replace one passage of a file in the workspace. The person approves the diff.",
	}, func(ctx context.Context, c *call, in *fileEditInput) error {
		return c.changeFile(ctx, in.Path, func(file workspace.File) (string, error) {
			if !file.Exists {
				return "", noSuchFile(file)
			}
			old := withEndingsOf(file, in.Old)
			at, err := placeOf(old, file.Text, c.visit.Redactor().Text)
			if err != nil {
				return "", err
			}
			return file.Text[:at] + withEndingsOf(file, *in.New) + file.Text[at+len(old):], nil
		})
	})
}

// placeOf finds a passage in what a read shows of a text. To search the rest would be a way to test hidden values.
func placeOf(passage, text string, redact func(string) string) (int, error) {
	before, after, isShown := strings.Cut(redact(text), passage)
	if strings.Contains(after, passage) {
		return 0, fault.New(fault.Ambiguous, "the file has that text more than once. Put more of the lines around it into old.")
	}
	for at := 0; isShown; at++ {
		next := strings.Index(text[at:], passage)
		if next < 0 {
			break
		}
		if at += next; redact(text[:at]) == before {
			return at, nil
		}
	}
	return 0, fault.New(fault.NotFound, "the file doesn't have that text. Copy old from file_read exactly, and leave out any %s value.", diagnostics.Hidden)
}

// withEndingsOf ends a text's lines as the file does, if that is Windows' way.
func withEndingsOf(file workspace.File, text string) string {
	if 2*strings.Count(file.Text, "\r\n") <= strings.Count(file.Text, "\n") {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
}

func (c *call) changeFile(ctx context.Context, path string, edit func(workspace.File) (string, error)) error {
	hasChanged, err := c.visit.ChangeFile(ctx, path, func(file workspace.File) (string, error) {
		text, err := edit(file)
		switch {
		case err != nil:
		case len(text) > workspace.LargestFile:
			err = fault.New(fault.TooLarge, "the file would be over 1 MiB.")
		case c.visit.Redactor().Text(file.Text) != file.Text && strings.Count(text, diagnostics.Hidden) > strings.Count(file.Text, diagnostics.Hidden):
			err = fault.New(fault.BadInput, "%s stands for a value that you aren't shown, and writing it would lose that. Change the other passages with file_edit.", diagnostics.Hidden)
		}
		return text, err
	})
	if c.done = "The file has that text already."; hasChanged {
		c.done = "Written."
	}
	return err
}
