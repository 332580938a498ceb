package translate

import (
	"cmp"
	"strings"
)

// The drivers here mount a directory of a cloud's file service.

// efsDirectory names a directory that is reached without an access point. Only AWS knows where those are, so any may be inside it.
func efsDirectory(fileSystem, dir string) []Disk {
	return []Disk{{Place: "efs " + fileSystem, Path: dir}, {Place: efsAccessPoints(fileSystem), isUnsure: true}}
}

func efsAccessPoints(fileSystem string) string { return "efs access points of " + fileSystem }

// locateEFS reads [TYPE:]FILE-SYSTEM[:PATH[:ACCESS-POINT]]. The driver deletes an access point whole, whatever the path.
func locateEFS(v csiVolume) (s storage) {
	fields := strings.Split(v.VolumeHandle, ":")
	if kind := strings.ToLower(fields[0]); kind == "efs" || kind == "s3files" {
		fields = fields[1:]
	}
	fileSystem, dir, accessPoint := strings.ToLower(field(fields, 0)), field(fields, 1), strings.ToLower(field(fields, 2))
	isID := func(id, prefix string) bool { return strings.HasPrefix(id, prefix) && isMadeOf(id[len(prefix):], "") }
	switch {
	case len(fields) > 3 || !isID(fileSystem, "fs-") || accessPoint != "" && !isID(accessPoint, "fsap-") || climbs(dir):
		s.faulty("its volumeHandle is not FILE-SYSTEM[:PATH[:ACCESS-POINT]]")
		s.mounted = efsDirectory(fileSystem, "/")
	case accessPoint == "":
		s.mounted = efsDirectory(fileSystem, dir)
	default:
		s.mounted = []Disk{{Place: efsAccessPoints(fileSystem), Path: accessPoint + "/" + dir}}
		s.deleted = []Disk{{Place: efsAccessPoints(fileSystem), Path: accessPoint}}
	}
	return s
}

// locateFilestore reads MODE/LOCATION/INSTANCE/SHARE, or modeMultishare/PREFIX/PROJECT/LOCATION/INSTANCE/SHARE.
// The driver mounts from the attribute ip, and deletes the handle's instance or, of a multishare one, its share.
func locateFilestore(v csiVolume) (s storage) {
	fields, share := strings.Split(v.VolumeHandle, "/"), v.VolumeAttributes["volume"]
	switch isMultishare := strings.Contains(v.VolumeHandle, "modeMultishare"); {
	case isMultishare && len(fields) == 6:
		share = fields[5]
		s.deleted = []Disk{wholeDisk("filestore", fields[3]+" "+fields[4])}
		s.deleted[0].Path = share
	case !isMultishare && len(fields) == 4:
		s.deleted = []Disk{wholeDisk("filestore", fields[1]+" "+fields[2])}
		if share != fields[3] {
			s.faulty("its volumeHandle names another share than its attribute volume")
		}
	}
	if len(s.deleted) == 0 || !isMadeOf(v.VolumeHandle, "/-_.") || climbs(v.VolumeHandle) {
		s.faulty("its volumeHandle is not modeInstance/LOCATION/INSTANCE/SHARE")
	}
	s.mustBeServer(v.VolumeAttributes["ip"])
	if ip := v.VolumeAttributes["ip"]; ip != "" {
		s.mounted = nfsDirectory(ip, share)
	}
	return s
}

func azureShare(account, dir string) Disk {
	return Disk{Place: "azure files " + strings.ToLower(account), Path: strings.ToLower(dir)}
}

func azureAccount(server string) (account string, isAzure bool) {
	account, _, _ = strings.Cut(server, ".")
	return account, strings.Contains(server, ".file.core.")
}

// locateAzureFiles reads GROUP#ACCOUNT#SHARE#DISK#UUID#SECRET-NAMESPACE. Attributes come before it in a mount, and the
// driver deletes nothing for a handle with fewer than three fields.
func locateAzureFiles(v csiVolume) (s storage) {
	fields := strings.Split(v.VolumeHandle, "#")
	if len(fields) < 3 {
		fields = nil
	} else if fields[1] != "" {
		s.deleted = []Disk{azureShare(fields[1], fields[2])}
	}
	secretNamespace := field(fields, 5)
	if field(fields, 0) == "" {
		secretNamespace = field(fields, 4)
	}
	if secretNamespace != "" {
		s.faulty("its volumeHandle names the namespace of a Secret")
	}

	account, share, folder := cmp.Or(v.value("storageAccount"), field(fields, 1)), cmp.Or(v.value("shareName"), field(fields, 2)), v.value("folderName")
	switch server := strings.ToLower(v.value("server")); {
	case !isMadeOf(share, "-") || strings.Contains(folder, "${") || climbs(folder):
		s.faulty("it does not plainly name a share and a folder")
	case account == "" && v.NodeStageSecretRef != nil:
		// The account is in the tenant's own Secret, beside its key.
	case !isMadeOf(account, "") || server != "" && !strings.HasPrefix(server, strings.ToLower(account)+"."):
		s.faulty("it does not name one storage account")
	default:
		s.mounted = []Disk{azureShare(account, share+"/"+folder)}
	}
	s.mustAgree()
	return s
}
