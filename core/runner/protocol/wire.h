#pragma once

#include "core/runner/protocol/messages.h"

// A frame is its payload's length as 8 little-endian bytes, then the payload.

namespace kernellab::protocol {

std::string frame(const Request& request);
std::string frame(const Reply& reply);
std::string frame(const HostSetup& setup);
std::string frame(const HostNews& news);

/// Removes the first frame from `received` and gives its payload, once all of it is there.
std::optional<std::string> takeFrame(std::string& received);

/// Whether what should be a length is far too large for one.
bool startsWithText(std::string_view received);

/// Nothing if the payload is damaged.
std::optional<Request> parseRequest(const std::string& payload);
std::optional<Reply> parseReply(const std::string& payload);
std::optional<HostSetup> parseHostSetup(const std::string& payload);
std::optional<HostNews> parseHostNews(const std::string& payload);

}  // namespace kernellab::protocol
