package sidecar

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

// Where vCluster's values describe the pod that the sidecar shares.
const (
	PodContext   = "controlPlane.statefulSet.security.podSecurityContext"
	OwnContext   = "controlPlane.statefulSet.security.containerSecurityContext"
	OwnResources = "controlPlane.statefulSet.resources"
)

// imageUser is the user of our image.
const imageUser = "65532"

// Gap is a value without which the container can keep vCluster's pod from starting.
type Gap struct {
	// Path is dotted, from the container.
	Path  string
	Value *yamltree.Node
	Why   string
	// IsCertain is set if the values alone show that the pod fails. Otherwise it depends on the host's policies.
	IsCertain bool
}

// Gaps returns what a container lacks to start wherever vCluster's own does, given the chart's effective values.
func Gaps(effective, container *yamltree.Node) []Gap {
	gaps := userGaps(effective, container)
	for _, name := range []string{"cpu", "memory"} {
		gaps = slices.Concat(gaps, quotaGaps(effective, container, name), rangeGaps(effective, container, name))
	}
	return gaps
}

func userGaps(effective, container *yamltree.Node) []Gap {
	inForce := func(key string) *yamltree.Node {
		return cmp.Or(container.Get("securityContext."+key), effective.Get(PodContext+"."+key))
	}
	var gaps []Gap
	isNonRoot := inForce("runAsNonRoot").IsTrue()
	if !isNonRoot && effective.Get(OwnContext+".runAsNonRoot").IsTrue() {
		isNonRoot = true
		gaps = append(gaps, Gap{"securityContext.runAsNonRoot", yamltree.NewBool(true),
			"vCluster's container has runAsNonRoot and the sidecar does not, so a restricted namespace refuses the pod", false})
	}
	if isNonRoot && inForce("runAsUser").Scalar() == "0" {
		gaps = append(gaps, Gap{"securityContext.runAsUser", yamltree.ParseScalar(imageUser),
			"the sidecar has runAsNonRoot and is run as user 0, so the kubelet does not start it", true})
	}
	return gaps
}

// WithUser gives a container that names no user the one that vCluster's is known to be admitted with. It never gives root.
func WithUser(effective, container *yamltree.Node) *yamltree.Node {
	for _, key := range []string{"runAsUser", "runAsGroup"} {
		path, id := "securityContext."+key, effective.Get(OwnContext+"."+key)
		switch {
		case container.Get(path) != nil:
		case id != nil && id.Text != "0":
			container = container.With(yamltree.ParsePath(path), id.Detached())
		case key == "runAsUser" && effective.Get(PodContext+"."+key).Scalar() == "0":
			container = container.With(yamltree.ParsePath(path), yamltree.ParseScalar(imageUser))
		}
	}
	return container
}

// usualResources are what the container gets where it must have a value.
func usualResources() *yamltree.Node {
	return yamltree.Literal("{requests: {cpu: 10m, memory: 64Mi}, limits: {cpu: 500m, memory: 512Mi}}")
}

// quotaGaps finds what a ResourceQuota would want of each container, and vCluster's has.
func quotaGaps(effective, container *yamltree.Node, name string) []Gap {
	var gaps []Gap
	for _, side := range []string{"limits", "requests"} {
		key := side + "." + name
		// A request that is left out is the limit.
		if effective.Get(OwnResources+"."+key) == nil || cmp.Or(container.Get("resources."+key), container.Get("resources.limits."+name)) != nil {
			continue
		}
		_, isInQuota := effective.Get("policies.resourceQuota.quota").Find(yamltree.Path{{Key: key}})
		isCertain := isInQuota && effective.Get("policies.resourceQuota.enabled").IsTrue() && !hasLimitRange(effective)
		value := usualResources().Get(key)
		if side == "limits" {
			value = greater(lesser(value, effective.Get(OwnResources+"."+key)), container.Get("resources.requests."+name))
		}
		gaps = append(gaps, Gap{"resources." + key, value.Detached(),
			"vCluster's container has " + key + " and the sidecar does not, so a ResourceQuota on that refuses the pod", isCertain})
	}
	return gaps
}

// hasLimitRange follows the chart, where auto is on with the quota.
func hasLimitRange(effective *yamltree.Node) bool {
	mode := effective.Get("policies.limitRange.enabled")
	return mode.IsTrue() || mode.Scalar() != "false" && effective.Get("policies.resourceQuota.enabled").IsTrue()
}

// rangeGaps finds what lies outside the LimitRange that the chart makes in the pod's own namespace.
func rangeGaps(effective, container *yamltree.Node, name string) []Gap {
	if !hasLimitRange(effective) {
		return nil
	}
	var gaps []Gap
	for _, side := range []string{"limits", "requests"} {
		key := side + "." + name
		have := container.Get("resources." + key)
		if want := greater(lesser(have, effective.Get("policies.limitRange.max."+name)), effective.Get("policies.limitRange.min."+name)); want != have {
			gaps = append(gaps, Gap{"resources." + key, want.Detached(), "the sidecar's " + key + " lies outside policies.limitRange, which refuses the pod", true})
		}
	}
	return gaps
}

// WithRequests raises a new container's requests as far as a LimitRange of the host's may demand. That admits both of
// vCluster's containers, so its minimum is at most their least request, and its ratio at least their greatest.
func WithRequests(effective, container *yamltree.Node) *yamltree.Node {
	for _, name := range []string{"cpu", "memory"} {
		requestPath, limitPath := "resources.requests."+name, "resources.limits."+name
		var least *yamltree.Node
		ratio := 0.0
		for _, owner := range []string{"controlPlane.statefulSet.", "controlPlane.distro." + string(cmp.Or(vcluster.DistroOfValues(effective), vcluster.K8s)) + "."} {
			request, limit := effective.Get(owner+requestPath), effective.Get(owner+limitPath)
			if amount(request) > 0 {
				least, ratio = lesser(cmp.Or(least, request), request), max(ratio, amount(limit)/amount(request))
			}
		}
		request, limit := greater(container.Get(requestPath), least), container.Get(limitPath)
		if ratio > 0 {
			request = greater(request, quantityOf(name, amount(limit)/ratio))
		}
		container = container.With(yamltree.ParsePath(requestPath), request.Detached())
		if limit != nil {
			container = container.With(yamltree.ParsePath(limitPath), greater(limit, request).Detached())
		}
	}
	return container
}

// amount is 0 for what is no quantity, such as a variable.
func amount(value *yamltree.Node) float64 {
	quantity, _ := vcluster.ParseQuantity(value.Scalar())
	return quantity.AsApproximateFloat64()
}

// quantityOf rounds up, to millicores or mebibytes.
func quantityOf(name string, amount float64) *yamltree.Node {
	if name == "cpu" {
		return yamltree.NewString(resource.NewMilliQuantity(int64(math.Ceil(amount*1000)), resource.DecimalSI).String())
	}
	return yamltree.NewString(resource.NewQuantity(int64(math.Ceil(amount/(1<<20)))<<20, resource.BinarySI).String())
}

// lesser and greater return a unless both are quantities.
func lesser(a, b *yamltree.Node) *yamltree.Node {
	if amount(b) > 0 && amount(b) < amount(a) {
		return b
	}
	return a
}

func greater(a, b *yamltree.Node) *yamltree.Node {
	if amount(a) > 0 && amount(b) > amount(a) {
		return b
	}
	return a
}
