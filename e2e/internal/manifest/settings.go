package manifest

// AllowedPath is where VolumeSyncSettings lets the tenant's volumes be.
const AllowedPath = "/opt/data"

// VolumeSyncSettings is a settings file that syncs the tenant's volumes, and classes in both directions.
const VolumeSyncSettings = `apiVersion: volbridge/v1
sync:
  toHost:
    persistentVolumes: {enabled: true}
    storageClasses: {enabled: true}
  fromHost:
    storageClasses: {enabled: true}
policy:
  allowedHostPaths: [` + AllowedPath + `]
`

// AbsentProvisioner is one that no cluster runs.
const AbsentProvisioner = "absent.example.com"

// AbsentProvisionerSettings is VolumeSyncSettings that lets the tenant's classes and volumes name AbsentProvisioner.
const AbsentProvisionerSettings = VolumeSyncSettings + "  allowedProvisioners: [" + AbsentProvisioner + "]\n  allowedDrivers: [" + AbsentProvisioner + "]\n"

// KeepingSettings is VolumeSyncSettings with policy.keepDeleted.for.
func KeepingSettings(period string) string {
	return VolumeSyncSettings + "  keepDeleted: {for: " + period + ", upTo: 10Ti}\n"
}
