package vcluster

import (
	"cmp"
	"strings"

	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// splitImage always names the registry, even an empty one: left out, the chart's own would apply.
func splitImage(image *yamltree.Node) *yamltree.Node {
	if !image.Is(yamltree.String) || image.Text == "" {
		return nil
	}
	name, digest, hasDigest := strings.Cut(image.Text, "@")
	registry, repository, tag := "", name, ""
	if host, rest, ok := strings.Cut(name, "/"); ok && (strings.ContainsAny(host, ".:") || host == "localhost") {
		registry, repository = host, rest
	}
	repository, tag, hasTag := strings.Cut(repository, ":")
	// A variable before the tag may hold the tag, and its default may hold a colon.
	isCut := func(part string) bool { return strings.Count(part, "{") != strings.Count(part, "}") }
	if IsUnfilled(name) && (!hasTag || isCut(repository) || isCut(registry)) {
		return nil
	}
	if hasDigest {
		if !hasTag {
			return nil
		}
		tag += "@" + digest
	}
	entries := []yamltree.Entry{
		{Key: "registry", Value: yamltree.NewString(registry)},
		{Key: "repository", Value: yamltree.NewString(repository)},
	}
	if hasTag {
		entries = append(entries, yamltree.Entry{Key: "tag", Value: yamltree.NewString(tag)})
	}
	return yamltree.NewMap(entries...)
}

// joinImage fills in what the image at path leaves to the chart. The default tag differs from
// release to release, so an image without one cannot be written as a string.
func joinImage(image *yamltree.Node, path string) *yamltree.Node {
	defaults := map[string]struct{ registry, repository string }{
		"controlPlane.distro.k3s.image":                           {"", "rancher/k3s"},
		"controlPlane.distro.k0s.image":                           {"", "k0sproject/k0s"},
		"controlPlane.distro.k8s.apiServer.image":                 {"registry.k8s.io", "kube-apiserver"},
		"controlPlane.distro.k8s.controllerManager.image":         {"registry.k8s.io", "kube-controller-manager"},
		"controlPlane.distro.k8s.scheduler.image":                 {"registry.k8s.io", "kube-scheduler"},
		"controlPlane.backingStore.etcd.deploy.statefulSet.image": {"registry.k8s.io", "etcd"},
		"controlPlane.statefulSet.image":                          {"ghcr.io", "loft-sh/vcluster-pro"},
		"sync.toHost.pods.rewriteHosts.initContainer.image":       {"mirror.gcr.io", "library/alpine"},
	}[path]
	parts := 0
	part := func(key, fallback string) string {
		value := image.Get(key)
		if value != nil {
			parts++
		}
		return cmp.Or(value, yamltree.NewString(fallback)).Text
	}
	registry, repository, tag := part("registry", defaults.registry), part("repository", defaults.repository), part("tag", "")
	if tag == "" || repository == "" || parts < len(image.Entries) {
		return nil
	}
	return yamltree.NewString(withSlash(registry) + repository + ":" + tag)
}
