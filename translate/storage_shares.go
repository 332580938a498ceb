package translate

import (
	"net/netip"
	"path"
	"slices"
	"strings"
)

// The drivers here mount a directory of a file server that a volume names by its address.

// serverName gives an address or a host name its one spelling.
func serverName(server string) string {
	server = strings.ToLower(strings.TrimSuffix(strings.Trim(server, "[]"), "."))
	if address, err := netip.ParseAddr(server); err == nil {
		return address.Unmap().WithZone("").String()
	}
	return server
}

// isServer refuses the numbers that a resolver takes for an address, such as 0x0a.1.
func isServer(server string) bool {
	name := serverName(server)
	if _, err := netip.ParseAddr(name); err == nil {
		return true
	}
	last := name[strings.LastIndex(name, ".")+1:]
	return isMadeOf(name, "-_.") && last != "" && !isNumber(last) && !strings.HasPrefix(last, "0x")
}

func (s *storage) mustBeServer(server string) {
	if !isServer(server) {
		s.faulty("its server %q is neither a host name nor an IP address", server)
	}
}

// nfsDirectory also knows the clouds' file services by their host names.
func nfsDirectory(server, dir string) []Disk {
	server = serverName(server)
	labels := strings.Split(server, ".")
	if i := slices.Index(labels, "efs"); i > 0 && strings.HasPrefix(labels[i-1], "fs-") {
		return efsDirectory(labels[i-1], dir)
	}
	if account, isAzure := azureAccount(server); isAzure {
		return []Disk{azureShare(account, strings.TrimPrefix(path.Clean("/"+dir), "/"+account))}
	}
	return []Disk{{Place: "nfs " + server, Path: dir}}
}

// smbDirectory returns the server too. source is //SERVER/SHARE, with either kind of slash.
func smbDirectory(source, subdir string) (string, Disk) {
	server, dir, _ := strings.Cut(strings.TrimLeft(strings.ReplaceAll(source+"/"+subdir, `\`, "/"), "/"), "/")
	if account, isAzure := azureAccount(serverName(server)); isAzure {
		return server, azureShare(account, dir)
	}
	return server, Disk{Place: "smb " + serverName(server), Path: strings.ToLower(dir)}
}

func nfsDirectories(v csiVolume, subdir string) (disks []Disk) {
	for _, server := range v.values("server") {
		for _, share := range v.values("share") {
			disks = append(disks, nfsDirectory(server, share+"/"+subdir)...)
		}
	}
	return disks
}

func smbDirectories(v csiVolume, subdir string) (disks []Disk) {
	for _, source := range v.values("source") {
		if strings.ContainsAny(strings.TrimLeft(source, `/\`), `/\`) {
			_, disk := smbDirectory(source, subdir)
			disks = append(disks, disk)
		}
	}
	return disks
}

// inSubdirectory reads the attribute subDir. One that we cannot follow stands for the whole share.
func inSubdirectory(v csiVolume, directories func(csiVolume, string) []Disk) (s storage) {
	subdirs := v.values("subDir")
	if slices.ContainsFunc(subdirs, func(subdir string) bool { return strings.Contains(subdir, "${") || climbs(subdir) }) {
		s.faulty(`its subDir holds a template or ".."`)
		subdirs = nil
	}
	if len(subdirs) == 0 {
		subdirs = []string{""}
	}
	for _, subdir := range subdirs {
		s.mounted = append(s.mounted, directories(v, subdir)...)
	}
	if len(s.mounted) == 0 {
		s.faulty("its volumeAttributes name no share")
	}
	return s
}

// locateNFS reads the handle SERVER#SHARE#SUBDIR, or the older SERVER/SHARE/SUBDIR. The driver deletes nothing for any other.
func locateNFS(v csiVolume) storage {
	s := inSubdirectory(v, nfsDirectories)
	s.mustBeServer(v.value("server"))
	server, dir, _ := strings.Cut(v.VolumeHandle, "/")
	namesDirectory := server != "" && strings.Contains(dir, "/") && !strings.HasSuffix(dir, "/")
	if fields := strings.Split(v.VolumeHandle, "#"); len(fields) >= 3 {
		server, dir = fields[0], fields[1]+"/"+fields[2]
		// The driver's own example is SERVER/SHARE##, whose first field is no server.
		namesDirectory = !strings.Contains(server, "/") || strings.Contains(server, ":")
	}
	if namesDirectory {
		s.deleted = nfsDirectory(server, dir)
	}
	s.mustAgree()
	return s
}

// locateSMB reads the handle SERVER/SHARE#SUBDIR. The driver deletes nothing for one without a #.
func locateSMB(v csiVolume) storage {
	s := inSubdirectory(v, smbDirectories)
	server, _ := smbDirectory(v.value("source"), "")
	s.mustBeServer(server)
	if fields := strings.Split(v.VolumeHandle, "#"); len(fields) >= 2 {
		_, disk := smbDirectory(fields[0], fields[1])
		s.deleted = []Disk{disk}
	}
	s.mustAgree()
	return s
}

// cephDirectory tells no clusters apart: the host may know one by several IDs, and an in-tree source gives none.
func cephDirectory(dir string) Disk { return Disk{Place: "cephfs", Path: dir} }

func locateCephFS(v csiVolume) storage {
	s := storage{deleted: cephObject(v)}
	for _, dir := range append(v.values("rootPath"), v.values("subvolumePath")...) {
		s.mounted = append(s.mounted, cephDirectory(dir))
	}
	if len(v.values("rootPath")) == 0 && len(s.deleted) == 0 {
		s.faulty("it has neither a rootPath nor the handle of a provisioned volume")
	}
	return s
}

// locateDemocratic reads democratic-csi's attributes, which say how to attach a volume as well as where it is.
func locateDemocratic(v csiVolume) (s storage) {
	switch attributes := v.VolumeAttributes; attributes["node_attach_driver"] {
	case "nfs", "lustre":
		s.mounted = nfsDirectory(attributes["server"], attributes["share"])
		s.mustBeServer(attributes["server"])
	case "smb":
		_, disk := smbDirectory(attributes["server"], attributes["share"])
		s.mounted = []Disk{disk}
		s.mustBeServer(attributes["server"])
	case "iscsi":
		s.mounted = []Disk{iscsiDisk(attributes["iqn"], attributes["lun"])}
		if !isNumber(attributes["lun"]) {
			s.faulty("its lun is not a number")
		}
	case "nvmeof":
		s.mounted = []Disk{{Place: "nvme " + strings.ToLower(attributes["nqn"]), Path: strings.TrimLeft(attributes["nsid"], "0")}}
		if !isNumber(attributes["nsid"]) {
			s.faulty("its nsid is not a number")
		}
	case "hostpath":
		s.mounted = []Disk{{Place: onNodes, Path: attributes["path"]}}
	default:
		s.faulty("its node_attach_driver is none of nfs, lustre, smb, iscsi, nvmeof and hostpath")
	}
	return s
}

func iscsiDisk(iqn, lun string) Disk { return wholeDisk("iscsi", iqn+" "+strings.TrimLeft(lun, "0")) }
