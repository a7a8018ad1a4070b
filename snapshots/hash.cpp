#include "snapshots/hash.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <memory>

namespace elsewise {

std::string Hash::hex() const { return fmt::format("{:02x}", fmt::join(bytes, "")); }

std::uint64_t Hash::prefix() const {
  std::uint64_t number = 0;
  for (int i = 0; i < 8; ++i) number = number << 8 | bytes[i];
  return number;
}

std::string_view bytes_of(const Hash& hash) {
  return {reinterpret_cast<const char*>(hash.bytes.data()), hash.bytes.size()};
}

Hash hash_from(std::string_view bytes) {
  Hash hash;
  std::ranges::copy(bytes.substr(0, hash.bytes.size()), hash.bytes.begin());
  return hash;
}

Hash sha256_of_all(std::initializer_list<std::string_view> pieces) {
  // Looking the algorithm up costs more than hashing a short message, so it is done once.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                                     EVP_MD_CTX_free);
  Hash hash;
  EVP_DigestInit_ex2(context.get(), algorithm, nullptr);
  for (const std::string_view piece : pieces) EVP_DigestUpdate(context.get(), piece.data(), piece.size());
  EVP_DigestFinal_ex(context.get(), hash.bytes.data(), nullptr);
  return hash;
}

Hash sha256(std::string_view bytes) { return sha256_of_all({bytes}); }

}  // namespace elsewise
