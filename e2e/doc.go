// Package e2e tests the volbridge binary from outside, between real control planes. docs/contributing/lab.md says how to
// run the tests, and package lab describes what they run on.
//
// # Writing a test
//
// Each file has one topic, and sees the syncer only through the two API servers. The steps that topics share are in the
// *_steps_test.go files.
//
//	func TestClaimBinds(t *testing.T) {
//		inShared(t, core(), func(w *world) {
//			b := w.bind("data", manifest.OfSize("2Gi"))
//			w.tenant.remove(b.Claim)
//			w.awaitNothingLeft(b)
//		})
//	}
//
// The body runs in parallel, once for each setup in setup_test.go. Setups combine with |. Name one only if it can change
// the outcome, and take the cheapest world that will do:
//
//   - inShared, if the test keeps to w.namespace, and to names from w.unique;
//   - inPrivate, if it stops the syncer or the tenant, or changes the whole tenant or host namespace;
//   - idleWorld, if it starts the syncer itself, with its own settings;
//   - privateHost, if it changes the host's classes, or stops the host;
//   - controlledWorld, if it needs the host controller.
//
// Name a test TestLong_... if it needs another Kubernetes release, or waits for more than about 40 seconds. Snapshots,
// attributes classes and CSI objects share one host and two tenants: add a case to TestOptionalKinds.
//
// w.run is a subtest in the same namespace, and w.each runs several at once, each in a new one. w.together lets one wipe
// or restore serve many cases. w.mutateWrites puts a webhook before the syncer, and w.proxyHost and w.proxyTenant a proxy.
//
// # Waiting
//
// Wait for a condition with the await helpers, or with w.within where the syncer promises a time. To show that something
// does not happen, use w.stays. A test also fails if the syncer exits, panics or reports a data race.
//
// Any step may stall for ten seconds on a crowded machine, and the syncer tells of a wait only after 5 or 15. So:
//
//   - Do not take a moment without writes for settled. Call w.awaitSettled, or wait for the events that are due.
//   - Do not count a command's writes as the syncer's user. Use w.dryRun or w.asOperator.
//   - Do not wait for one cluster or syncer and then check another. Wait for each, or call w.catchUp.
//   - Do not run explain or status once on a changing pair. Use w.awaitExplained, or w.await(w.prints(...)).
//   - Do not update an object that a controller writes too. Use edit and editStatus, which patch.
//
// Tests with planes of their own run first, as many at once as -parallel says. Their planes then become the shared
// tenants. The time that -v prints for a test includes the wait for its turn, so it also logs how long that turn took.
package e2e
