package volume

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/volbridge/volbridge/syncer/internal/kind"
	"github.com/volbridge/volbridge/syncer/internal/plan"
)

// storageFollowsPod says why node-local data is where it is.
const storageFollowsPod = "Storage follows the first pod, and later pods follow the storage."

// fakeNodeLabel is on a node that vCluster made up. Only its name is true: it has no topology, and another hostname.
const fakeNodeLabel = "vcluster.loft.sh/fake-node"

func affinityOf(volume *corev1.PersistentVolume) *corev1.NodeSelector {
	if volume == nil || volume.Spec.NodeAffinity == nil {
		return nil
	}
	return volume.Spec.NodeAffinity.Required
}

// describeAffinity gives node names where the selector is about names, and its requirements otherwise.
func describeAffinity(selector *corev1.NodeSelector) string {
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var parts []string
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			switch values := strings.Join(r.Values, ","); {
			case namesNodes(r):
				parts = append(parts, values)
			case r.Operator == corev1.NodeSelectorOpIn:
				parts = append(parts, r.Key+"="+values)
			default:
				parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Key, r.Operator, values)))
			}
		}
		terms = append(terms, strings.Join(parts, " and "))
	}
	return strings.Join(terms, " or ")
}

func namesNodes(r corev1.NodeSelectorRequirement) bool {
	return r.Operator == corev1.NodeSelectorOpIn && (r.Key == corev1.LabelHostname || r.Key == metav1.ObjectNameField)
}

// nodeConflict finds a pod that cannot run where a volume's data lies. It is silent where the nodes do not tell.
func nodeConflict(affinity *corev1.NodeSelector, pods []*corev1.Pod, nodes []corev1.Node) plan.Verdict {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node corev1.Node) bool { return node.Labels[fakeNodeLabel] != "" })
	var homes []*corev1.Node
	for i := range nodes {
		if matches, _ := schedulinghelpers.MatchNodeSelectorTerms(&nodes[i], affinity); matches {
			homes = append(homes, &nodes[i])
		}
	}
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodPending && pod.Status.Phase != "" {
			continue
		}
		if why := whyUnschedulable(pod, affinity, homes, nodes); why != "" {
			return plan.Stuck.Because(plan.NodeConflict, "The data lies on %s, where pod %s cannot run: %s.", describeAffinity(affinity), pod.Name, why).
				Mend("Let the pod run there, or copy the data to a new PVC. %s", storageFollowsPod)
		}
	}
	return plan.Verdict{}
}

// whyUnschedulable says what keeps a pod from all of homes, the nodes that reach its volume.
func whyUnschedulable(pod *corev1.Pod, affinity *corev1.NodeSelector, homes []*corev1.Node, nodes []corev1.Node) string {
	if name := pod.Spec.NodeName; name != "" {
		reaches := slices.ContainsFunc(homes, func(node *corev1.Node) bool { return node.Name == name })
		if !slices.ContainsFunc(nodes, func(node corev1.Node) bool { return node.Name == name }) {
			reaches = mayBeNamed(affinity, name)
		}
		if reaches {
			return ""
		}
		return "it is assigned to node " + name
	}
	if len(homes) == 0 {
		// A tenant need not show every node, so only the scheduler's word settles it.
		if words := schedulerSays(pod); strings.Contains(words, "volume node affinity") || strings.Contains(words, "PersistentVolume's node affinity") {
			return "the scheduler finds no node that suits both"
		}
		return ""
	}
	var whys []string
	for _, node := range homes {
		why := refusedBy(node, pod)
		if why == "" {
			return ""
		}
		whys = append(whys, why)
	}
	return kind.Listed(whys)
}

// mayBeNamed reports whether a node of which only the name is known could match.
func mayBeNamed(affinity *corev1.NodeSelector, name string) bool {
	return slices.ContainsFunc(affinity.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(slices.Concat(term.MatchExpressions, term.MatchFields), func(r corev1.NodeSelectorRequirement) bool {
			return namesNodes(r) && !slices.Contains(r.Values, name)
		})
	})
}

func refusedBy(node *corev1.Node, pod *corev1.Pod) string {
	if matches, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); err == nil && !matches {
		return "its nodeSelector or affinity rules out " + node.Name
	}
	tolerates := func(taint corev1.Taint) bool {
		return schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, true)
	}
	if node.Spec.Unschedulable && !tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return node.Name + " is cordoned"
	}
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(taint) {
			return fmt.Sprintf("it does not tolerate the taint %s on %s", taint.ToString(), node.Name)
		}
	}
	return ""
}

// schedulerSays returns why the scheduler finds no node for a pod, or "".
func schedulerSays(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Message
		}
	}
	return ""
}
