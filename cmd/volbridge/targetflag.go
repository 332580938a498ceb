package main

import "github.com/volbridge/volbridge/config/catalog"

// targetFlag is a flag that names volbridge/v1 or a release of vCluster.
type targetFlag struct{ target *catalog.Target }

func (f targetFlag) Set(text string) (err error) {
	*f.target, err = catalog.ParseTarget(text)
	return err
}

func (f targetFlag) String() string { return f.target.String() }

func (targetFlag) Type() string { return "release" }
