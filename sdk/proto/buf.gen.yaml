version: v2
plugins:
  - local: protoc-gen-go
    out: ../pluginpb
    opt: module=github.com/assay-cti/assay/sdk/pluginpb
  - local: protoc-gen-go-grpc
    out: ../pluginpb
    opt: module=github.com/assay-cti/assay/sdk/pluginpb
  - local: protoc-gen-go-vtproto
    out: ../pluginpb
    opt:
      - module=github.com/assay-cti/assay/sdk/pluginpb
      - features=marshal+size+unmarshal_unsafe
