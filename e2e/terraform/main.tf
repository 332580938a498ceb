# Shares as QHub's module makes them: a class whose provisioner does not exist, then a PV and its PVC at once.
# Beside them, one PVC of local-path-provisioner's.

terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "kubeconfig" { type = string }
variable "share_size" { default = "1Gi" }

provider "kubernetes" {
  config_path        = var.kubeconfig
  ignore_annotations = ["^volbridge\\.io/"]
  ignore_labels      = ["^vcluster\\.loft\\.sh/controlled-by$"]
}

locals {
  shares = toset([for i in range(9) : "share-${i}"])
}

resource "kubernetes_namespace_v1" "hub" {
  metadata { name = "hub" }
}

resource "kubernetes_storage_class_v1" "share" {
  for_each = local.shares
  metadata { name = each.key }
  storage_provisioner = "kubernetes.io/fake-nfs"
}

# Chance decides whether a PV or its PVC comes first. This delays one PV, so that it comes second for sure.
resource "terraform_data" "delay" {
  depends_on = [kubernetes_storage_class_v1.share]
  provisioner "local-exec" { command = "sleep 3" }
}

resource "kubernetes_persistent_volume_v1" "share" {
  for_each = setsubtract(local.shares, ["share-0"])
  metadata { name = each.key }
  spec {
    storage_class_name = kubernetes_storage_class_v1.share[each.key].metadata[0].name
    capacity           = { storage = "1Gi" }
    access_modes       = ["ReadWriteMany"]
    persistent_volume_source {
      nfs {
        server = "nfs.invalid"
        path   = "/${each.key}"
      }
    }
  }
}

resource "kubernetes_persistent_volume_v1" "late" {
  for_each   = toset(["share-0"])
  depends_on = [terraform_data.delay]
  metadata { name = each.key }
  spec {
    storage_class_name = kubernetes_storage_class_v1.share[each.key].metadata[0].name
    capacity           = { storage = "1Gi" }
    access_modes       = ["ReadWriteMany"]
    persistent_volume_source {
      nfs {
        server = "nfs.invalid"
        path   = "/${each.key}"
      }
    }
  }
}

resource "kubernetes_persistent_volume_claim_v1" "share" {
  for_each = local.shares
  metadata {
    name      = each.key
    namespace = kubernetes_namespace_v1.hub.metadata[0].name
  }
  spec {
    storage_class_name = kubernetes_storage_class_v1.share[each.key].metadata[0].name
    access_modes       = ["ReadWriteMany"]
    resources { requests = { storage = each.key == "share-0" ? var.share_size : "1Gi" } }
  }
  timeouts { create = "90s" }
}

resource "kubernetes_persistent_volume_claim_v1" "scratch" {
  metadata {
    name      = "scratch"
    namespace = kubernetes_namespace_v1.hub.metadata[0].name
  }
  spec {
    storage_class_name = "local-path"
    access_modes       = ["ReadWriteOnce"]
    resources { requests = { storage = "1Gi" } }
  }
  wait_until_bound = false
}
