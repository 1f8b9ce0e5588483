#include "gpu/runtime/graph.hpp"

#include <algorithm>

namespace cofactor::gpu {

Graph::~Graph() { cu::driver().destroy_graph_exec(handle_); }

void Graph::replay(Stream& stream) const {
  if (stream.capturing()) refuse("cannot replay a graph while capturing another");
  if (&stream.device() != &device_) refuse("the graph was captured on GPU {}", device_.index());
  for (const auto& buffer : buffers_) buffer->use_on(stream);
  device_.activate();
  cu::check(cu::driver().launch_graph(handle_, stream.handle()), "replaying a graph");
}

Capture::Capture(Device& device) : stream_(device.borrow_stream(Stream::Role::kCapture)) {
  device.activate();
  // The relaxed mode lets the pool allocate, and kernels load, meanwhile.
  cu::check(cu::driver().begin_capture(stream_->handle(), cu::kCaptureRelaxed),
            "starting a capture");
  stream_->captured_ = &buffers_;
}

Capture::~Capture() {
  cu::Graph graph = nullptr;
  if (stream_->capturing() && end(graph) == cu::kSuccess) cu::driver().destroy_graph(graph);
}

Stream& Capture::stream() const {
  if (!stream_->capturing()) fail(ErrorKind::kDisposed, "the capture has ended");
  return *stream_;
}

cu::Result Capture::end(cu::Graph& graph) {
  stream_->captured_ = nullptr;
  return cu::driver().end_capture(stream_->handle(), &graph);
}

std::unique_ptr<Graph> Capture::finish() {
  Device& device = stream().device();
  device.activate();
  cu::Graph graph = nullptr;
  cu::check(end(graph), "capturing a graph");
  cu::GraphExec executable = nullptr;
  const cu::Result result = cu::driver().instantiate_graph(&executable, graph, 0);
  cu::driver().destroy_graph(graph);
  cu::check(result, "preparing a graph");
  std::sort(buffers_.begin(), buffers_.end());
  buffers_.erase(std::unique(buffers_.begin(), buffers_.end()), buffers_.end());
  return std::make_unique<Graph>(device, executable, std::move(buffers_));
}

}  // namespace cofactor::gpu
