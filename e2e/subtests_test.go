package e2e

import (
	"sync"
	"testing"
)

// run runs a subtest in the same namespace.
func (w *world) run(name string, test func(w *world)) {
	w.t.Run(name, func(t *testing.T) { test(w.in(t)) })
}

// cases are subtests by name. Each call of next waits for the next event that they share.
type cases map[string]func(w *world, next func())

// together runs the cases at once, each in a namespace of its own, so that one costly event serves them all.
// An event happens when every case waits for it or has ended.
func (w *world) together(cases cases, events ...func()) {
	w.t.Helper()
	awaited, happened := make([]sync.WaitGroup, len(events)), make([]chan struct{}, len(events))
	for i := range events {
		awaited[i].Add(len(cases))
		happened[i] = make(chan struct{})
	}
	var running sync.WaitGroup
	abandoned := make(chan struct{})
	defer running.Wait()

	for name, test := range cases {
		running.Go(func() {
			reached := 0
			w.t.Run(name, func(t *testing.T) {
				test(w.in(t).inNewNamespace(), func() {
					awaited[reached].Done()
					reached++
					select {
					case <-happened[reached-1]:
					case <-abandoned:
						t.Fatal("the event that this case waits for has failed")
					}
				})
			})
			for ; reached < len(events); reached++ {
				awaited[reached].Done()
			}
		})
	}

	pending := len(events)
	defer func() {
		if pending > 0 {
			close(abandoned)
		}
	}()
	for i, event := range events {
		awaited[i].Wait()
		event()
		close(happened[i])
		pending--
	}
}

// each runs subtests that share no event at once, each in a namespace of its own.
func (w *world) each(tests map[string]func(w *world)) {
	w.t.Helper()
	all := cases{}
	for name, test := range tests {
		all[name] = func(w *world, _ func()) { test(w) }
	}
	w.together(all)
}
