package sdk

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	startTimeout = 20 * time.Second
	// A socket's path may hold about 100 bytes, and ours add 40 to the folder's.
	maxSocketParentBytes = 60
)

// Client is the host's end of one plugin process. The agent and tests use it; plugins do not.
type Client struct {
	connection *grpc.ClientConn
	plugin     *goplugin.Client
	command    *exec.Cmd
	lifeline   *os.File
	socketDir  string
	ended      sync.Once
}

// Launch starts a plugin executable and connects to it. The process sees only the command's Env, and
// all that it prints goes to log, which must allow concurrent writes.
func Launch(command *exec.Cmd, log io.Writer) (*Client, error) {
	parent := os.TempDir()
	if len(parent) > maxSocketParentBytes && os.PathSeparator == '/' {
		parent = "/tmp"
	}
	socketDir, err := os.MkdirTemp(parent, "assay-")
	if err != nil {
		return nil, err
	}
	inherited, lifeline, err := os.Pipe()
	if err != nil {
		_ = os.Remove(socketDir)
		return nil, err
	}
	defer inherited.Close()
	command.Env = append(command.Env,
		goplugin.EnvUnixSocketDir+"="+socketDir, fmt.Sprintf("%s=%d", lifelineVariable, inherit(command, inherited)))

	c := &Client{command: command, lifeline: lifeline, socketDir: socketDir}
	c.plugin = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		Plugins:          goplugin.PluginSet{"assay": &transport{}},
		Cmd:              command,
		SkipHostEnv:      true,
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		Stderr:           log,
		SyncStdout:       log,
		SyncStderr:       log,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(4 * windowBytes),
			grpc.WithReadBufferSize(socketBufferBytes), grpc.WithWriteBufferSize(socketBufferBytes),
			grpc.WithDefaultCallOptions(
				grpc.ForceCodecV2(newFastCodec()), grpc.MaxCallRecvMsgSize(maxMessageBytes), grpc.MaxCallSendMsgSize(maxMessageBytes)),
		},
	})
	if err := c.connect(); err != nil {
		c.Kill()
		return nil, err
	}
	return c, nil
}

func (c *Client) connect() error {
	protocol, err := c.plugin.Client()
	if err != nil {
		return err
	}
	connection, err := protocol.Dispense("assay")
	if err != nil {
		return err
	}
	c.connection = connection.(*grpc.ClientConn)
	return nil
}

// Kill ends the process and its children at once, and with them the calls in flight. Call Close first for an orderly stop.
func (c *Client) Kill() {
	if c.command.Process != nil {
		c.ended.Do(func() { killFamily(c.command.Process) })
	}
	_ = c.lifeline.Close()
	c.plugin.Kill()
	_ = os.RemoveAll(c.socketDir)
}
