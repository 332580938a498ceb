values: {{ toJson .Values }}
