// Implements the handles and reference counts that all OpenCL objects have.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "driver/opencl/commands/callbacks.h"
#include "driver/opencl/common.h"

namespace lanewise::opencl {

template <class T>
using Ref = std::shared_ptr<T>;

// This is the base of everything that a handle points to. An object lives for as long as the program holds a counted
// reference to it or the driver holds a Ref.
template <class Derived, class Handle, cl_int kIfInvalid>
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  template <class... Arguments>
  static Ref<Derived> make(Arguments&&... arguments) {
    const Ref<Derived> object(new Derived(std::forward<Arguments>(arguments)...), destroy);
    object->self_ = object;
    return object;
  }

  // A handle is looked up in the registry before it is followed, so a wrong one gives an error and not a crash.
  static Ref<Derived> find(Handle handle, cl_int otherwise = kIfInvalid) {
    const std::scoped_lock lock(registry().mutex);
    const auto* object = reinterpret_cast<const Object*>(handle);
    Ref<Derived> found = registry().published.contains(object) ? object->self_.lock() : nullptr;
    require(found != nullptr, otherwise);
    return found;
  }

  static void retain(Handle handle) { find(handle)->publish(); }

  static void release(Handle handle) {
    const Ref<Derived> object = find(handle);
    const std::scoped_lock lock(registry().mutex);
    require(object->references_ != 0, kIfInvalid);
    if (--object->references_ == 0) object->held_.reset();
  }

  // Adds one to the program's count of references, and returns the handle.
  Handle publish() {
    const std::scoped_lock lock(registry().mutex);
    registry().published.insert(this);
    is_published_ = true;
    ++references_;
    held_ = self_.lock();
    return handle();
  }

  Handle handle() const { return reinterpret_cast<Handle>(const_cast<Object*>(this)); }

  cl_uint references() const {
    const std::scoped_lock lock(registry().mutex);
    return references_;
  }

 private:
  friend Derived;

  // Lists the live objects of one type whose handles the program has been given, so that a handle can be validated.
  struct Registry {
    std::mutex mutex;
    std::unordered_set<const Object*> published;
  };

  Object() = default;

  ~Object() {
    if (!is_published_) return;
    const std::scoped_lock lock(registry().mutex);
    registry().published.erase(this);
  }

  static void destroy(Derived* object) {
    if constexpr (requires { object->at_destruction; }) {
      if (DeferDestruction::is_active() && !object->at_destruction.is_empty()) {
        callback_threads().post([object] { delete object; });
        return;
      }
    }
    delete object;
  }

  // The registry is never destroyed, because programs release objects in their own static destructors.
  static Registry& registry() {
    static auto* const kRegistry = new Registry;
    return *kRegistry;
  }

  const Table* dispatch_ = &dispatch_table();  // The loader expects this in the object's first word.
  std::weak_ptr<Derived> self_;
  Ref<Derived> held_;  // This keeps the object alive while the program has references to it.
  cl_uint references_ = 0;
  bool is_published_ = false;
};

// Holds callbacks that run when their owner is destroyed, in the reverse of the order in which they were added.
class DestructorCallbacks {
 public:
  DestructorCallbacks() = default;
  DestructorCallbacks(const DestructorCallbacks&) = delete;
  DestructorCallbacks& operator=(const DestructorCallbacks&) = delete;

  ~DestructorCallbacks() {
    std::for_each(callbacks_.rbegin(), callbacks_.rend(), [](const auto& callback) { callback(); });
  }

  bool is_empty() const { return callbacks_.empty(); }

  template <class Owner, class Handle>
  static void add(Handle handle, void (*callback)(Handle, void*), void* data) {
    const Ref<Owner> owner = Owner::find(handle);
    require(callback != nullptr, CL_INVALID_VALUE);
    const std::scoped_lock lock(owner->at_destruction.mutex_);
    owner->at_destruction.callbacks_.emplace_back([=] { callback(handle, data); });
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace lanewise::opencl
