package translate

import (
	"path"
	"strings"
)

// The drivers here mount and delete one whole disk.

func wholeDisk(kind, id string) Disk { return Disk{Place: kind + " " + strings.ToLower(id)} }

// diskByID is for a driver whose handle is the disk's one name. Some take that in any letter case.
func diskByID(kind string) func(csiVolume) storage {
	return func(v csiVolume) storage {
		s := storage{mounted: []Disk{wholeDisk(kind, v.VolumeHandle)}}
		if !isMadeOf(v.VolumeHandle, "-_.:") {
			s.faulty("its volumeHandle is not the plain name of a disk")
		}
		return s
	}
}

// locateGCEDisk reads projects/PROJECT/zones/ZONE/disks/NAME. A project has a name and a number, so it tells no disks apart.
func locateGCEDisk(v csiVolume) storage {
	disk := wholeDisk("gce", path.Base(v.VolumeHandle))
	disk.pathIsZone = true
	var s storage
	switch fields := strings.Split(v.VolumeHandle, "/"); {
	case len(fields) != 6 || fields[2] != "zones" && fields[2] != "regions" || !isMadeOf(fields[3], "-") || !isMadeOf(fields[5], "-"):
		s.faulty("its volumeHandle is not projects/PROJECT/zones/ZONE/disks/NAME")
	case fields[3] != "UNSPECIFIED" && fields[3] != "multi-zone":
		disk.Path = strings.ToLower(fields[3])
	}
	s.mounted = []Disk{disk}
	return s
}

// locateAzureDisk goes by the group and the name. The driver finds those in a handle whatever stands around them.
func locateAzureDisk(v csiVolume) storage {
	handle := strings.ToLower(v.VolumeHandle)
	s := storage{mounted: []Disk{wholeDisk("azure", handle[max(strings.LastIndex(handle, "/subscriptions/"), 0):])}}
	fields := strings.Split(handle, "/")
	isResourceID := len(fields) == 9 && handle == path.Join("/subscriptions", fields[2], "resourcegroups", fields[4], "providers/microsoft.compute/disks", fields[8])
	if !isResourceID || strings.ContainsAny(handle, "%?# ") {
		s.faulty("its volumeHandle is not the resource ID of a managed disk")
	}
	return s
}

// locateLINSTOR reads RESOURCE[/NUMBER]. A resource's volumes are attached together.
func locateLINSTOR(v csiVolume) storage {
	resource, number, hasNumber := strings.Cut(v.VolumeHandle, "/")
	s := storage{mounted: []Disk{wholeDisk("linstor", resource)}}
	if hasNumber {
		s.mounted[0].Path = strings.TrimLeft(number, "0")
	}
	if !isMadeOf(resource, "-_") || hasNumber && !isNumber(number) {
		s.faulty("its volumeHandle is not the name of a resource")
	}
	return s
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func locateVSphere(v csiVolume) storage {
	s := diskByID("vsphere")(v)
	if strings.Contains(v.VolumeHandle, ".vmdk") {
		s.faulty("its volumeHandle is a file's path, where other PVs give a disk's ID")
	}
	return s
}

// locatePortworx knows that a volume answers to its name as well as its ID, and that a provisioned one is named after its PV.
func locatePortworx(v csiVolume) storage {
	s := diskByID("portworx")(v)
	if strings.HasPrefix(v.name, "pvc-") {
		s.mounted = append(s.mounted, wholeDisk("portworx", v.name))
	}
	return s
}

func rbdImage(pool, image string) Disk { return Disk{Place: "rbd " + pool + " " + image} }

// locateRBD takes the handle of a static volume for the name of its image.
func locateRBD(v csiVolume) storage {
	s := storage{mounted: []Disk{rbdImage(v.value("pool"), v.VolumeHandle)}, deleted: cephObject(v)}
	if image := v.value("imageName"); image != "" {
		s.mounted = append(s.mounted, rbdImage(v.value("pool"), image))
	}
	if !isMadeOf(v.VolumeHandle, "-_.") {
		s.faulty("its volumeHandle is not the plain name of an image")
	}
	return s
}

// cephObject names a provisioned volume by the UUID that ends its handle. What comes before that has several spellings.
func cephObject(v csiVolume) []Disk {
	const uuidLength = 36
	if !strings.HasPrefix(v.VolumeHandle, "0001-") || len(v.VolumeHandle) <= uuidLength {
		return nil
	}
	return []Disk{wholeDisk("ceph", v.VolumeHandle[len(v.VolumeHandle)-uuidLength:])}
}
