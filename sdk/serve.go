package sdk

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// ProtocolVersion rises only with a change that breaks existing plugins.
const ProtocolVersion = 1

var handshake = goplugin.HandshakeConfig{ProtocolVersion: ProtocolVersion, MagicCookieKey: "ASSAY_PLUGIN", MagicCookieValue: "assay"}

const (
	// lifelineVariable names an inherited pipe that only the agent holds open for writing.
	lifelineVariable = "ASSAY_LIFELINE"
	// maxMessageBytes leaves room for the largest document with its text and findings.
	maxMessageBytes = 512 << 20
	// A fixed window of two batches spares gRPC's probing, and bounds what a source reads ahead.
	windowBytes = 2 * batchBytes
	// A socket buffer that holds a good part of a batch saves system calls.
	socketBufferBytes = 128 << 10
)

// Serve answers the agent until it stops the plugin or dies. Call it from main with one plugin, or
// with several, such as the source and the sink for one platform; the agent picks one for each process.
func Serve(plugins ...Plugin) {
	// go-plugin swaps os.Stderr for a stream that loses its last lines at exit; the default logger keeps the real one.
	log.SetFlags(0)
	server, err := newServer(plugins)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	leaveStoppingToAgent()
	go exitWithAgent()
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         goplugin.PluginSet{"assay": &transport{server: server}},
		Logger:          hclog.NewNullLogger(),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.ForceServerCodecV2(newFastCodec()), grpc.MaxRecvMsgSize(maxMessageBytes), grpc.MaxSendMsgSize(maxMessageBytes),
				grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(4*windowBytes),
				grpc.ReadBufferSize(socketBufferBytes), grpc.WriteBufferSize(socketBufferBytes),
			)...)
		},
	})
}

// exitWithAgent ends the process when the lifeline closes, which happens however the agent dies.
func exitWithAgent() {
	descriptor, err := strconv.ParseUint(os.Getenv(lifelineVariable), 10, 64)
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, os.NewFile(uintptr(descriptor), "lifeline"))
	if folder := os.Getenv(goplugin.EnvUnixSocketDir); folder != "" {
		sockets, _ := filepath.Glob(filepath.Join(folder, "plugin*"))
		for _, path := range append(sockets, folder) {
			_ = os.Remove(path)
		}
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		killFamily(self)
	}
	os.Exit(1)
}

// transport joins the protocol to go-plugin.
type transport struct {
	goplugin.NetRPCUnsupportedPlugin
	server *server
}

func (t *transport) GRPCServer(_ *goplugin.GRPCBroker, registrar *grpc.Server) error {
	t.server.register(registrar)
	return nil
}

func (*transport) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, connection *grpc.ClientConn) (any, error) {
	return connection, nil
}
