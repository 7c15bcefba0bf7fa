# `sam build` asks for each function in turn. The first call builds them all, and the others find it done.

ifdef SHEAF_PREBUILT
# infra/stage has made them, for the emulator.
copy = cp -R "$(SHEAF_PREBUILT)/$(1)/." "$(ARTIFACTS_DIR)"
else
copy = ./package && cp -R ../target/packages/$(1)/. "$(ARTIFACTS_DIR)"
endif

build-AgentFunction:
	$(call copy,agent)

build-ApiFunction:
	$(call copy,api)

build-AuthorizerFunction:
	$(call copy,authorizer)

build-CheckFunction:
	$(call copy,check)

build-UploadFunction:
	$(call copy,upload)

build-WorkerFunction:
	$(call copy,worker)
