package sdk

import (
	"context"
	"sync"
	"time"

	pb "github.com/assay-cti/assay/sdk/pluginpb"
)

type sourceServer struct {
	pb.UnimplementedSourceServiceServer
	server *server
}

func (s sourceServer) Read(request *pb.ReadRequest, stream pb.SourceService_ReadServer) error {
	batcher := &itemBatcher{stream: stream}
	err := with(s.server, func(source Source) error {
		return source.Read(stream.Context(), ReadRequest{request.Cursor, request.Follow, request.Restarted}, batcher.add)
	})
	// What was read before a failure is still good.
	if sendErr := batcher.flush(); err == nil {
		return sendErr
	}
	return err
}

func (s sourceServer) Acknowledge(ctx context.Context, request *pb.AcknowledgeRequest) (*pb.AcknowledgeResponse, error) {
	return &pb.AcknowledgeResponse{}, with(s.server, func(source Source) error { return source.Acknowledge(ctx, request.Cursor) })
}

// itemBatcher sends a source's items in batches bounded by count, bytes and delay.
type itemBatcher struct {
	stream pb.SourceService_ReadServer
	mutex  sync.Mutex
	items  []*pb.Item
	bytes  int
	timer  *time.Timer
	err    error
}

func (b *itemBatcher) add(item Item) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.items) == 0 {
		b.timer = time.AfterFunc(batchDelay, func() { _ = b.flush() }) // the error is kept for the next add
	}
	b.items = append(b.items, itemToWire(item))
	if item.Document != nil {
		b.bytes += item.Document.Size()
	}
	if BatchFull(len(b.items), b.bytes) {
		b.send()
	}
	return b.err
}

func (b *itemBatcher) flush() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.send()
	return b.err
}

func (b *itemBatcher) send() {
	if len(b.items) == 0 {
		return
	}
	b.timer.Stop()
	if b.err == nil {
		b.err = b.stream.Send(&pb.ReadResponse{Items: b.items})
	}
	b.items, b.bytes = nil, 0
}
