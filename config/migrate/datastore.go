package migrate

import (
	"slices"
	"strings"

	"github.com/volbridge/volbridge/config/internal/vcluster"
	"github.com/volbridge/volbridge/config/internal/yamltree"
)

const (
	ownClaim  = "controlPlane.statefulSet.persistence.volumeClaim."
	etcdClaim = "controlPlane.backingStore.etcd.deploy.statefulSet.persistence.volumeClaim."
	k3sEnv    = "controlPlane.distro.k3s.env"
)

// nameExternalDatabase moves a database that k3s was told of past the chart to the chart's own keys.
func (d *draft) nameExternalDatabase(way journey) {
	if way.before.Distro != vcluster.K3s || way.before.Datastore != vcluster.ExternalDatabase || !way.goesUp && way.to.Reads(k3sEnv) || way.to.Release < vcluster.NewLayout {
		return
	}
	section := yamltree.ParsePath(vcluster.ExternalDatabasePath)
	// The chart's keys take no Secret and no $(VARIABLE), and are not for etcd.
	if slices.ContainsFunc(vcluster.K3sSettings(d.merged()), func(s vcluster.K3sSetting) bool {
		text := s.Entry.Value.Scalar()
		return text == "" || strings.Contains(text, "$(") || strings.HasPrefix(text, "http") || !isFree(d.merged(), section.Key(s.Key))
	}) {
		return
	}
	d.dropDuplicates()
	for i, layer := range d.layers {
		var items []yamltree.Path
		for _, s := range vcluster.K3sSettings(layer) {
			if s.Entry.Value == nil || vcluster.IsBlocked(layer, section.Key(s.Key)) {
				continue
			}
			items = append(items, s.Item)
			d.layers[i] = d.layers[i].WithEntry(section.Key(s.Key), yamltree.Entry{Value: s.Entry.Value.Detached()})
			d.note(s.Entry.Pos, "%s is now %s", s.Variable, section.Key(s.Key))
			if s.Key == "dataSource" {
				d.layers, _ = vcluster.SetDefault(d.layers, i, yamltree.Located{Path: section.Key("enabled"), Entry: yamltree.Entry{Value: yamltree.NewBool(true)}})
			}
		}
		d.removeItems(i, items)
	}
}

// tellK3sOfDatabase is the way back: before 0.20 only k3s takes an external database, through its environment.
func (d *draft) tellK3sOfDatabase(way journey) {
	values, section := d.merged(), yamltree.ParsePath(vcluster.ExternalDatabasePath)
	database, env := values.Get(vcluster.ExternalDatabasePath), yamltree.ParsePath(k3sEnv)
	if !way.goesDown || way.to.Distro != vcluster.K3s || !database.Get("enabled").IsTrue() || database.Get("dataSource").Scalar() == "" || vcluster.IsBlocked(values, env) {
		return
	}
	d.dropDuplicates()
	last := d.home
	for i, layer := range d.layers {
		if layer.Get(k3sEnv) != nil || layer.Get(vcluster.ExternalDatabasePath) != nil {
			last = max(last, i)
		}
	}
	list := d.layers[last].Get(k3sEnv)
	if list == nil {
		list = values.Get(k3sEnv).Detached()
	}
	variables, carried := slices.Clone(list.Elements()), []yamltree.Path{section.Key("enabled")}
	for _, option := range vcluster.K3sOptions() {
		if entry, _ := database.Find(yamltree.ParsePath(option.Key)); entry.Value.Scalar() != "" {
			variables = append(variables, yamltree.NewMap(
				yamltree.Entry{Key: "name", Value: yamltree.NewString(option.Variable)}, yamltree.Entry{Key: "value", Value: entry.Value.Detached()}))
			carried = append(carried, section.Key(option.Key))
			d.note(entry.Pos, "%s is now the variable %s", section.Key(option.Key), option.Variable)
		}
	}
	d.remove(carried...)
	d.layers[last] = d.layers[last].With(env, list.WithItems(variables))
}

// giveClaimToEtcd keeps the size and class with the data, when the target's chart can only deploy etcd for it.
func (d *draft) giveClaimToEtcd(way journey) {
	isK8s := way.to.Distro == vcluster.K8s || way.to.Distro == vcluster.EKS
	staysEmbedded := way.before.Datastore == vcluster.EmbeddedEtcd && way.to.HasEmbeddedEtcd()
	if !way.goesDown || !isK8s || !way.before.Datastore.IsEmbedded() || staysEmbedded {
		return
	}
	for _, key := range []string{"size", "storageClass"} {
		if d.move(yamltree.ParsePath(ownClaim+key), yamltree.ParsePath(etcdClaim+key)) {
			d.note(yamltree.Pos{}, "%s now goes to etcd's claim, where this chart keeps the data", ownClaim+key)
		}
	}
}

// datastoreDefaults returns what the target needs to keep the datastore and its claim.
func datastoreDefaults(s stage, way journey) []chartDefault {
	if way.goesDown && way.to.HasEmbeddedEtcd() && vcluster.MayBeTrue(s.after.Get("embeddedEtcd.enabled")) {
		return []chartDefault{switchOn("pro", "before 0.20 the chart runs embedded etcd only with it")}
	}
	if way.to.Release < vcluster.NewLayout {
		return nil
	}
	before, after := way.from.Describe(yamltree.Merge(s.before...)), way.to.Describe(s.after)
	if after.Datastore != before.Datastore || after.Datastore == vcluster.DeployedEtcd || before.Claim == nil || after.Claim != nil {
		return nil
	}
	claim := switchOn(ownClaim+"enabled", "the control plane has a claim, and by default it gets none beside an external datastore")
	claim.otherwise = yamltree.NewString("auto")
	return []chartDefault{claim}
}
