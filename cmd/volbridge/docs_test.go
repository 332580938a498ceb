package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		files, err := filepath.Glob(filepath.Join("../..", pattern))
		if err != nil || len(files) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			pages[file] = string(text)
		}
	}
	return pages
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

const fence = "```"

func withoutCode(page string) string {
	return regexp.MustCompile(`(?s)`+fence+`.*?`+fence).ReplaceAllString(page, "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) []string {
	headings := matches(`(?m)^#+ (.*)`, withoutCode(page))
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	return headings
}

func TestManualHasNoBrokenLinkAndNoLostPage(t *testing.T) {
	pages, linked := manual(t), map[string]bool{"../../README.md": true}
	for file, page := range pages {
		for _, link := range matches(`\]\(([^):]*)\)`, withoutCode(page)) {
			path, anchor, _ := strings.Cut(link, "#")
			target := file
			if path != "" {
				target = filepath.Join(filepath.Dir(file), path)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: the link to %s leads nowhere", file, link)
			}
		}
	}
	for file := range pages {
		if !linked[file] {
			t.Errorf("no page links to %s", file)
		}
	}
}

// commandLines returns the arguments of each call of volbridge in a script.
func commandLines(script string) []string {
	return matches(`(?m)(?:^\s*(?:\$ |- run: |kubectl )?|[|&-] )volbridge ([a-z][^#|>\n]*)`, strings.ReplaceAll(script, "\\\n", ""))
}

// parse checks a command line without running it. One that is not whole may lack its arguments.
func parse(line string, isWhole bool) error {
	root := newRootCommand(nil, io.Discard, io.Discard)
	cmd, args, err := root.Find(strings.Fields(line))
	if err == nil {
		cmd.InitDefaultHelpFlag()
		err = cmd.ParseFlags(args)
	}
	if err == nil && isWhole {
		return cmd.ValidateArgs(cmd.Flags().Args())
	}
	return err
}

func TestEachCommandLineInTheManualParses(t *testing.T) {
	for _, wrong := range []string{"statsu", "status --wiat", "status --timeout soon", "tenants dev", "undelete"} {
		if parse(wrong, true) == nil {
			t.Errorf("volbridge %s is taken to parse", wrong)
		}
	}
	count := 0
	check := func(where string, lines []string, isWhole bool) {
		for _, line := range lines {
			if count++; parse(line, isWhole) != nil {
				t.Errorf("%s: volbridge %s: %v", where, line, parse(line, isWhole))
			}
		}
	}
	for file, page := range manual(t) {
		for _, script := range matches(`(?s)`+fence+`(?:sh|console|yaml)\n(.*?)`+fence, page) {
			check(file, commandLines(script), true)
		}
		check(file, matches("`volbridge ([^`]+)`", withoutCode(page)), false)
	}
	for _, cmd := range commands() {
		check("the help of "+cmd.Name(), commandLines(cmd.Example), true)
	}
	if count < 100 {
		t.Errorf("only %d command lines were found", count)
	}
}

func TestEachCommandInAMessageParses(t *testing.T) {
	count := 0
	for _, root := range []string{"../../syncer", "../../translate", "../../config", "../../charts", "."} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			text, err := os.ReadFile(path)
			for _, line := range matches("`volbridge ([a-z][^`\"\n]*)`", string(text)) {
				if count++; parse(line, false) != nil {
					t.Errorf("%s: volbridge %s: %v", path, line, parse(line, false))
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if count < 50 {
		t.Errorf("only %d commands were found", count)
	}
}
