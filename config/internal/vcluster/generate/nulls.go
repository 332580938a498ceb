package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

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

// probeNulls returns the column if_null, by path.
func probeNulls(keys []yamltree.Located, render renderer) (map[string]string, error) {
	if ok, err := render(yamltree.NewMap()); !ok {
		return nil, cmp.Or(err, errors.New("helm template fails on it with no values at all"))
	}
	ifNull := map[string]string{}
	probe := func(keys []yamltree.Located, base *yamltree.Node, verdict string) error {
		needed, err := findNeeded(keys, base, render)
		for _, path := range needed {
			ifNull[vcluster.EscapePath(path)] = verdict
		}
		return err
	}
	if err := probe(keys, yamltree.NewMap(), vcluster.Fails); err != nil {
		return nil, err
	}
	var off []yamltree.Path
	for _, section := range keys {
		if enabled := section.Entry.Value.Get("enabled"); enabled == nil || enabled.IsTrue() {
			continue
		}
		off = append(off, section.Path)
		allOn := yamltree.NewMap()
		for _, outer := range off {
			if isWithin(section.Path, outer) {
				allOn = allOn.With(outer.Key("enabled"), yamltree.NewBool(true))
			}
		}
		below := slices.DeleteFunc(everyKey(section.Path, section.Entry.Value), func(key yamltree.Located) bool {
			return key.Entry.Key == "enabled" || ifNull[vcluster.EscapePath(key.Path)] != ""
		})
		if len(below) == 0 {
			continue
		}
		if err := probe(below, allOn, vcluster.FailsIfOn); err != nil {
			return nil, err
		}
	}
	return ifNull, nil
}

func isWithin(path, outer yamltree.Path) bool {
	return len(outer) <= len(path) && slices.Equal(path[:len(outer)], outer)
}

// findNeeded returns the keys whose null makes the chart fail on top of base. It returns none if base alone does.
func findNeeded(keys []yamltree.Located, base *yamltree.Node, render renderer) ([]yamltree.Path, error) {
	if ok, err := render(base); !ok {
		return nil, err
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
		group, values := groups[0], base
		if len(group) == 0 {
			continue
		}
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
