package volume

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestNodeConflict(t *testing.T) {
	const zone = corev1.LabelTopologyZone
	on := func(key, value string) *corev1.NodeSelector {
		return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
		}}}
	}
	node := func(name, inZone string, spec corev1.NodeSpec) corev1.Node {
		return corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name, zone: inZone}}, Spec: spec}
	}
	nodes := []corev1.Node{
		node("a", "east", corev1.NodeSpec{}),
		node("cordoned", "east", corev1.NodeSpec{Unschedulable: true}),
		node("gpu", "west", corev1.NodeSpec{Taints: []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}}),
		{ObjectMeta: metav1.ObjectMeta{Name: "made-up", Labels: map[string]string{fakeNodeLabel: "true", corev1.LabelHostname: "fake-made-up"}}},
	}
	unschedulable := corev1.PodStatus{Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "1 node(s) had volume node affinity conflict"},
	}}
	for name, test := range map[string]struct {
		affinity *corev1.NodeSelector
		pod      corev1.Pod
		want     string
	}{
		"on its node":                {on(corev1.LabelHostname, "a"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "a"}}, ""},
		"in another zone":            {on(zone, "east"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "gpu"}}, "lies on " + zone + "=east, where pod app cannot run: it is assigned to node gpu"},
		"running all the same":       {on(zone, "east"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "gpu"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}, ""},
		"unseen node, by name":       {on(corev1.LabelHostname, "a"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "z"}}, "assigned to node z"},
		"unseen node, by zone":       {on(zone, "east"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "z"}}, ""},
		"fake node, by topology":     {on("topology.example.com/node", "made-up"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "made-up"}}, ""},
		"fake node, by its name":     {on(corev1.LabelHostname, "made-up"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "made-up"}}, ""},
		"fake node, by another name": {on(corev1.LabelHostname, "a"), corev1.Pod{Spec: corev1.PodSpec{NodeName: "made-up"}}, "assigned to node made-up"},
		"one node of two will do":    {on(zone, "east"), corev1.Pod{}, ""},
		"selector":                   {on(corev1.LabelHostname, "a"), corev1.Pod{Spec: corev1.PodSpec{NodeSelector: map[string]string{zone: "west"}}}, "rules out a"},
		"cordon":                     {on(corev1.LabelHostname, "cordoned"), corev1.Pod{}, "cordoned is cordoned"},
		"taint":                      {on(zone, "west"), corev1.Pod{}, "does not tolerate the taint gpu:NoSchedule on gpu"},
		"toleration":                 {on(zone, "west"), corev1.Pod{Spec: corev1.PodSpec{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}}, ""},
		"no home in sight":           {on(zone, "north"), corev1.Pod{}, ""},
		"the scheduler's word":       {on(zone, "north"), corev1.Pod{Status: unschedulable}, "the scheduler finds no node"},
	} {
		test.pod.Name = "app"
		if got := nodeConflict(test.affinity, []*corev1.Pod{&test.pod}, nodes); got.OK() != (test.want == "") || !strings.Contains(got.Message, test.want) {
			t.Errorf("%s: got %q, want %q", name, got.Message, test.want)
		}
	}
}
