// Package sdk is the contract between the assay agent and its plugins.
//
// A plugin is one Go type in an executable named assay-plugin-NAME. It embeds [Base], describes
// itself with a [Spec], implements [Source], [Step], [Sink] or [Renderer], and is handed to [Serve].
// Its tagged fields are its settings; see [Setting].
//
// The agent starts one process for each configured block, so a plugin value is configured once and
// never shared. Log with package log or log/slog: standard output carries the handshake.
package sdk
