#include "python/explanations.h"

#include <pybind11/stl.h>

#include "bus/inquiry.h"

namespace twoworlds {

namespace {

using pybind11::literals::operator""_a;

// The part of an event that says who decided.
pybind11::dict ruling_of(const Event& e) {
    pybind11::object writer = pybind11::none();
    if (e.writer && e.writer->exists) {
        writer =
            pybind11::make_tuple(e.writer->time, e.writer->master, e.writer->secure, e.writer->pc);
    }
    return pybind11::dict("unit"_a = e.unit, "register"_a = e.register_name,
                          "value"_a = e.register_value, "rule"_a = e.rule, "index"_a = e.index,
                          "writer"_a = writer, "never_written"_a = e.writer && !e.writer->exists,
                          "silent"_a = e.silent);
}

pybind11::list events_from(Platform& platform, size_t first) {
    return platform.with_board([&](Board& /*board*/, Host& host) {
        pybind11::list list;
        for (size_t i = first; i < host.log.events().size(); ++i) {
            const Event& e = host.log.events()[i];
            list.append(pybind11::dict(
                "time"_a = e.time, "core"_a = e.core, "secure"_a = e.secure, "pc"_a = e.pc,
                "kind"_a = e.kind, "access"_a = e.access, "address"_a = e.address,
                "actor"_a = e.actor, "reason"_a = e.reason, "subject"_a = e.subject,
                "mode"_a = e.mode, "physical_pc"_a = e.physical_pc, "code"_a = e.code,
                "thumb"_a = e.thumb, "ruling"_a = ruling_of(e)));
        }
        return list;
    });
}

pybind11::dict ask(Platform& platform, unsigned core, uint32_t address, unsigned access,
                   bool secure, bool privileged) {
    return platform.with_board([&](Board& board, Host& /*host*/) {
        Inquiry inquiry;
        inquiry.address = address;
        inquiry.access = static_cast<Inquiry::Access>(access);
        inquiry.secure = secure;
        inquiry.privileged = privileged;
        board.processors().at(core)->inquire(inquiry);
        pybind11::list steps;
        for (const Inquiry::Step& step : inquiry.steps) {
            Event supposed;
            supposed.cite(step.ruling);
            supposed.silent = step.silently;
            steps.append(pybind11::make_tuple(step.refuses, ruling_of(supposed)));
        }
        return pybind11::dict("steps"_a = steps, "attribution"_a = inquiry.attribution,
                              "target"_a = inquiry.target, "base"_a = inquiry.base,
                              "cache"_a = inquiry.cache, "last"_a = address + inquiry.further);
    });
}

} // namespace

void bind_explanations(pybind11::class_<Platform>& platform) {
    platform.def("events", events_from).def("inquire", ask);
}

} // namespace twoworlds
