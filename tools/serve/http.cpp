#include "tools/serve/http.hpp"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>

namespace cofactor::tools {
namespace {

namespace http = boost::beast::http;

std::string response(int status, std::string_view headers, std::string_view body) {
  std::string bytes = "HTTP/1.1 " + std::to_string(status) + " ";
  bytes += std::string(http::obsolete_reason(http::int_to_status(status)));
  bytes += "\r\nConnection: close\r\nX-Content-Type-Options: nosniff\r\nContent-Length: ";
  return bytes.append(std::to_string(body.size()) + "\r\n").append(headers).append("\r\n") += body;
}

}  // namespace

RequestHead parse_request_head(std::string_view bytes) {
  http::request_parser<http::empty_body> parser;
  parser.header_limit(kMaxRequestBytes);
  boost::beast::error_code error;
  parser.put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
  RequestHead head;
  if (error == http::error::need_more && bytes.size() > kMaxRequestBytes) {
    error = http::error::header_limit;
  }
  if (error && error != http::error::need_more) head.error = "bad request: " + error.message();
  head.complete = !error && parser.is_header_done();
  head.method = std::string(parser.get().method_string());
  head.target = std::string(parser.get().target());
  return head;
}

std::string profile_response(std::string_view gzipped_pprof) {
  return response(200,
                  "Content-Type: application/octet-stream\r\n"
                  "Content-Disposition: attachment; filename=\"profile\"\r\n",
                  gzipped_pprof);
}

std::string text_response(int status, std::string_view text) {
  // X-Go-Pprof makes `go tool pprof` show the text.
  std::string headers = "Content-Type: text/plain; charset=utf-8\r\nX-Go-Pprof: 1\r\n";
  if (status == 405) headers += "Allow: GET\r\n";
  return response(status, headers, std::string(text) + "\n");
}

}  // namespace cofactor::tools
