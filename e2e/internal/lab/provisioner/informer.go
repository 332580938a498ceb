package provisioner

import "k8s.io/client-go/tools/cache"

// onLatestVersion calls handle after each change or resync, with the object as the cache has it by then.
// A queued copy may ask for work that is done. On a slow server, each resync would queue more of those than get served.
func onLatestVersion[T any](informer cache.SharedInformer, handle func(T)) error {
	handleLatest := func(queued any) {
		if latest, exists, err := informer.GetStore().Get(queued); err == nil && exists {
			handle(latest.(T))
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    handleLatest,
		UpdateFunc: func(_, queued any) { handleLatest(queued) },
	})
	return err
}
