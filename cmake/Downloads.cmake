# Pinned source archives, fetched with their registries' own clients and checked by hash.
set(TWOWORLDS_DOWNLOADS "${CMAKE_BINARY_DIR}/downloads" CACHE PATH "Where source archives are kept")

# Or the pip that we run would look for Unicorn's build backend where ours is.
unset(ENV{PEP517_BACKEND_PATH})
unset(ENV{_PYPROJECT_HOOKS_BACKEND_PATH})

function(unpack_checked archive sha256 destination)
  file(SHA256 "${archive}" found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${archive} has SHA-256 ${found}, not ${sha256}. Delete it and build again.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${destination}" TOUCH)
endfunction()

function(fetch_from_pypi name version result)
  set(archive "${TWOWORLDS_DOWNLOADS}/${name}-${version}.tar.gz")
  if(NOT EXISTS "${archive}")
    message(STATUS "Downloading ${name} ${version}")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --no-binary ${name}
              --dest "${TWOWORLDS_DOWNLOADS}" ${name}==${version}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set(${result} "${archive}" PARENT_SCOPE)
endfunction()

function(fetch_crate name version result)
  set(archive "${TWOWORLDS_DOWNLOADS}/${name}-${version}.crate")
  if(NOT EXISTS "${archive}")
    message(STATUS "Downloading ${name} ${version}")
    file(MAKE_DIRECTORY "${TWOWORLDS_DOWNLOADS}")
    execute_process(COMMAND "${CARGO}" info --quiet ${name}@${version}
      WORKING_DIRECTORY "${TWOWORLDS_DOWNLOADS}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    set(cargo_home "$ENV{CARGO_HOME}")
    if(NOT cargo_home)
      set(cargo_home "$ENV{HOME}/.cargo")
    endif()
    file(GLOB cached "${cargo_home}/registry/cache/*/${name}-${version}.crate")
    list(GET cached 0 cached)
    file(COPY_FILE "${cached}" "${archive}")
  endif()
  set(${result} "${archive}" PARENT_SCOPE)
endfunction()
