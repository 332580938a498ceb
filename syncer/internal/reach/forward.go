package reach

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Forwarded returns config as it is if its server is outside the tenant's host namespace. One that is a Service or a pod
// there is reached through a port-forward, which lasts until lifetime ends.
func (t Tenant) Forwarded(ctx, lifetime context.Context, config *rest.Config) (*rest.Config, error) {
	server, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	pod, port, err := t.behind(ctx, server)
	if err != nil || pod == nil {
		return config, err
	}
	local, err := t.forward(ctx, lifetime, pod.Name, port)
	if err != nil {
		return nil, fmt.Errorf("forwarding a port to pod %s/%s: %w", t.Namespace, pod.Name, err)
	}
	config = rest.CopyConfig(config)
	config.ServerName, server.Host = cmp.Or(config.ServerName, server.Hostname()), net.JoinHostPort(loopback, strconv.Itoa(int(local)))
	config.Host = server.String()
	return config, nil
}

const loopback = "127.0.0.1"

// behind returns the pod that serves an address, or nil, and its port.
func (t Tenant) behind(ctx context.Context, server *url.URL) (*corev1.Pod, int, error) {
	host := server.Hostname()
	port, _ := strconv.Atoi(cmp.Or(server.Port(), "443")) // It has been parsed.
	isLocal := host == "localhost" || net.ParseIP(host).IsLoopback()
	if own := new(corev1.Pod); isLocal && t.Pod != "" && t.Host.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: t.Pod}, own) == nil && isReady(*own) {
		return own, port, nil
	}
	var services corev1.ServiceList
	if err := t.Host.List(ctx, &services, client.InNamespace(t.Namespace)); err != nil && (isLocal || !apierrors.IsForbidden(err)) {
		return nil, 0, fmt.Errorf("looking for the virtual cluster's Service: %w", err)
	}
	i := slices.IndexFunc(services.Items, func(service corev1.Service) bool {
		full := service.Name + "." + t.Namespace
		return isLocal && service.Name == t.Name || host == service.Name || host == full || strings.HasPrefix(host+".", full+".svc.") || host == service.Spec.ClusterIP
	})
	if i < 0 || len(services.Items[i].Spec.Selector) == 0 {
		return nil, 0, nil
	}
	service := services.Items[i]
	var pods corev1.PodList
	if err := t.Host.List(ctx, &pods, client.InNamespace(t.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return nil, 0, fmt.Errorf("looking for the virtual cluster's pod: %w", err)
	}
	ready := slices.IndexFunc(pods.Items, isReady)
	if ready < 0 {
		return nil, 0, fmt.Errorf("no pod of Service %s/%s is ready", t.Namespace, service.Name)
	}
	if !isLocal {
		port = targetPort(service, pods.Items[ready], port)
	}
	return &pods.Items[ready], port, nil
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func targetPort(service corev1.Service, pod corev1.Pod, port int) int {
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return int(p.Port) == port })
	if i < 0 {
		return port
	}
	target := service.Spec.Ports[i].TargetPort
	for _, container := range pod.Spec.Containers {
		for _, named := range container.Ports {
			if target.Type == intstr.String && named.Name == target.StrVal {
				return int(named.ContainerPort)
			}
		}
	}
	return target.IntValue()
}

// forward returns the port on loopback that leads to a pod's.
func (t Tenant) forward(ctx, lifetime context.Context, pod string, port int) (uint16, error) {
	core, coreErr := corev1client.NewForConfig(t.HostConfig)
	transport, upgrader, spdyErr := spdy.RoundTripperFor(t.HostConfig)
	if err := cmp.Or(coreErr, spdyErr); err != nil {
		return 0, err
	}
	address := core.RESTClient().Post().Namespace(t.Namespace).Resource("pods").Name(pod).SubResource("portforward").URL()
	// As kubectl does: many proxies pass only WebSockets, and older servers speak only SPDY.
	tunnel, err := portforward.NewSPDYOverWebsocketDialer(address, t.HostConfig)
	if err != nil {
		return 0, err
	}
	dialer := portforward.NewFallbackDialer(tunnel, spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, address), func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddresses(dialer, []string{loopback}, []string{fmt.Sprint(":", port)}, lifetime.Done(), ready, io.Discard, io.Discard)
	if err != nil {
		return 0, err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return 0, cmp.Or(err, context.Cause(lifetime))
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return 0, err
	}
	return ports[0].Local, nil
}
