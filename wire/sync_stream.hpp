#pragma once

#include <boost/asio/buffer.hpp>
#include <boost/asio/error.hpp>
#include <boost/beast/core/buffers_prefix.hpp>

#include "wire/byte_stream.hpp"

namespace clsweep {

// A ByteStream in the form that Beast and Asio read and write. Only its end comes as an error code.
class SyncStream {
 public:
  explicit SyncStream(ByteStream& bytes) : bytes_(&bytes) {}

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, boost::system::error_code& error) {
    const boost::asio::mutable_buffer into = boost::beast::buffers_front(buffers);
    const std::size_t size = bytes_->read({static_cast<char*>(into.data()), into.size()});
    error = size == 0 ? boost::asio::error::eof : boost::system::error_code();
    return size;
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, boost::system::error_code& error) {
    const boost::asio::const_buffer from = boost::beast::buffers_front(buffers);
    bytes_->write({static_cast<const char*>(from.data()), from.size()});
    error = {};
    return from.size();
  }

  // Beast requires this form of a stream, and never calls it.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);

 private:
  ByteStream* bytes_;
};

}  // namespace clsweep
