package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/volbridge/volbridge/config/internal/shape"
	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// renderer reports whether a chart renders with some values. The error is for any other failure.
type renderer func(values *yamltree.Node) (bool, error)

func helmTemplate(ctx context.Context, helm, chart string) renderer {
	return func(values *yamltree.Node) (bool, error) {
		cmd := exec.CommandContext(ctx, helm, "template", "a", chart, "--kubeconfig", os.DevNull, "--values", "-")
		cmd.Stdin = strings.NewReader(yamltree.Format(values))
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() == 1 {
			return false, nil
		}
		return err == nil, err
	}
}

// setDefaults replaces a release's defaults with those of a chart.
func setDefaults(defaults *table, release shape.Release, chart *vcluster.Copy, render renderer) error {
	distro := ""
	if release < vcluster.NewLayout {
		distro = string(chart.Distro)
	}
	all := everyKey(nil, chart.Defaults)
	needed, err := findNeeded(all, render)
	if err != nil {
		return err
	}
	for id, byRelease := range defaults.cells {
		if strings.HasPrefix(id, distro+"\t") {
			delete(byRelease, release)
		}
	}
	for _, key := range all {
		path, ifNull := vcluster.EscapePath(key.Path), ""
		if slices.ContainsFunc(needed, func(other yamltree.Path) bool { return slices.Equal(other, key.Path) }) {
			ifNull = "fails"
		}
		defaults.set(distro+"\t"+path, release, []string{summary(key.Entry.Value), ifNull})
	}
	return nil
}

// everyKey lists the keys that have a default, the outer first.
func everyKey(path yamltree.Path, value *yamltree.Node) []yamltree.Located {
	var keys []yamltree.Located
	for _, e := range value.Fields() {
		if !e.Value.Is(yamltree.Null) {
			keys = append(keys, yamltree.Located{Path: path.Key(e.Key), Entry: e})
			keys = append(keys, everyKey(path.Key(e.Key), e.Value)...)
		}
	}
	return keys
}

// summary keeps what a rule can ask about. It leaves out the items of a list, and long texts.
func summary(value *yamltree.Node) string {
	const longest = 40
	switch {
	case value.Is(yamltree.Map):
		return "{}"
	case value.Is(yamltree.List) && value.IsEmpty():
		return "[]"
	case value.Is(yamltree.List) || len(value.Text) > longest:
		return vcluster.Omitted
	case value.Is(yamltree.String):
		return strconv.Quote(value.Text)
	}
	return value.Text
}

// findNeeded returns the keys whose null makes the chart fail.
func findNeeded(keys []yamltree.Located, render renderer) ([]yamltree.Path, error) {
	if ok, err := render(yamltree.NewMap()); !ok {
		return nil, cmp.Or(err, errors.New("helm template fails on it with no values at all"))
	}
	// Most sections are needed, so each is tried alone. Switches are tried apart from what they may switch off.
	var groups [][]yamltree.Path
	var switches, others []yamltree.Path
	for _, key := range keys {
		switch value := key.Entry.Value; {
		case len(value.Fields()) > 0:
			groups = append(groups, []yamltree.Path{key.Path})
		case value.Is(yamltree.Bool) || key.Entry.Key == "enabled":
			switches = append(switches, key.Path)
		default:
			others = append(others, key.Path)
		}
	}
	var needed []yamltree.Path
	for groups = append(groups, switches, others); len(groups) > 0; groups = groups[1:] {
		group, values := groups[0], yamltree.NewMap()
		for _, path := range group {
			values = values.With(path, &yamltree.Node{})
		}
		switch ok, err := render(values); {
		case err != nil:
			return nil, err
		case ok:
		case len(group) == 1:
			needed = append(needed, group[0])
		default:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return needed, nil
}
