package cluster

import (
	"runtime"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestSearchesShareAListThatBeganAfterTheyAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s searches
		var lists []int
		var asking sync.WaitGroup
		answer := make(chan struct{})
		for i := range 10 {
			asking.Go(func() {
				term := strconv.Itoa(i)
				found, _ := s.join("", []string{term}, func(terms sets.Set[string]) (map[string][]client.Object, error) {
					lists = append(lists, terms.Len())
					byTerm := map[string][]client.Object{}
					for asked := range terms {
						byTerm[asked] = []client.Object{nil}
					}
					<-answer
					return byTerm, nil
				})
				if len(found[term]) == 0 {
					t.Errorf("search %d was answered by a list that began before it", i)
				}
			})
			if i == 0 {
				synctest.Wait()
			}
		}
		s.awaitTerms(9)
		close(answer)
		asking.Wait()
		if len(lists) != 2 || lists[1] != 9 || len(s.last) > 0 {
			t.Errorf("the lists were for %v terms, and %d searches are left", lists, len(s.last))
		}
	})
}

// awaitTerms spins, because those who wait for a shared result do so on a mutex, which synctest does not see as blocked.
func (s *searches) awaitTerms(count int) {
	for joined := 0; joined < count; runtime.Gosched() {
		s.mu.Lock()
		joined = s.last[""].terms.Len()
		s.mu.Unlock()
	}
}
