#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>

namespace twoworlds {

// A validated board file, flattened to dotted names, in bytes, hertz and cycles.
class Parameters {
  public:
    using Values = std::map<std::string, std::variant<uint64_t, std::string>>;

    explicit Parameters(Values values) : values_(std::move(values)) {}

    bool has(const std::string& name) const { return values_.count(name) != 0; }
    uint64_t number(const std::string& name) const { return std::get<uint64_t>(find(name)); }
    uint32_t word(const std::string& name) const { return static_cast<uint32_t>(number(name)); }
    bool flag(const std::string& name) const { return number(name) != 0; }
    const std::string& text(const std::string& name) const {
        return std::get<std::string>(find(name));
    }

    Parameters table(const std::string& name) const {
        const std::string prefix = name + ".";
        Values inner;
        for (const auto& [key, value] : values_) {
            if (key.compare(0, prefix.size(), prefix) == 0) {
                inner.emplace(key.substr(prefix.size()), value);
            }
        }
        return Parameters(std::move(inner));
    }

    std::set<std::string> names() const {
        std::set<std::string> names;
        for (const auto& entry : values_) {
            names.insert(entry.first.substr(0, entry.first.find('.')));
        }
        return names;
    }

  private:
    const Values::mapped_type& find(const std::string& name) const {
        const auto entry = values_.find(name);
        if (entry == values_.end()) {
            throw std::invalid_argument("missing board parameter " + name);
        }
        return entry->second;
    }

    Values values_;
};

} // namespace twoworlds
