#pragma once

#include <memory>
#include <vector>

#include "gpu/runtime/buffer.hpp"
#include "gpu/runtime/device.hpp"

namespace cofactor::gpu {

// Captured work. It keeps alive all the memory that the work touches.
class Graph {
 public:
  Graph(Device& device, cu::GraphExec handle, std::vector<std::shared_ptr<Buffer>> buffers)
      : device_(device), handle_(handle), buffers_(std::move(buffers)) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  void replay(Stream& stream) const;

 private:
  Device& device_;
  cu::GraphExec handle_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
};

// Records the work queued on its own stream. Dropping it unfinished discards the work.
class Capture {
 public:
  explicit Capture(Device& device);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  [[nodiscard]] Stream& stream() const;
  std::unique_ptr<Graph> finish();

 private:
  cu::Result end(cu::Graph& graph);

  std::shared_ptr<Stream> stream_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
};

}  // namespace cofactor::gpu
