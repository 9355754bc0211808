// Waits for the stream.
template <class T> T read(const T* first, Stream stream) {
  T value;
  copy(&value, first, sizeof value, stream);
  wait(stream);
  return value;
}

// Each host thread has its own. A loop that uses one waits for its end, so the next call can use it again.
inline State* state_on_host() {
  thread_local State* state = (State*)allocate_pinned(sizeof(State));
  return *state = {}, state;
}

inline State* state_on_device(Stream stream) {
  thread_local std::map<int, void*> states;
  void*& state = states[current_device()];
  if (!state) state = allocate(sizeof(State));
  zero(state, sizeof(State), stream);
  return (State*)state;
}

// Waits for a loop that the GPU runs by itself, and gives the number of its steps.
inline long long finish(const State* state, long long most_steps, Stream stream) {
  const State last = read(state, stream);
  if (last.error != 0) throw std::runtime_error("A device launch failed with error " + std::to_string(last.error));
  return last.steps != 0 ? last.steps : most_steps;
}

// An argument's value in each step. The device's sine is not the host's to the last bit, and costs each thread.
template <class Formula> const double* tabulate(long long steps, Stream stream, Formula formula) {
  thread_local std::map<int, std::pair<void*, long long>> tables;
  auto& [table, room] = tables[current_device()];
  if (room < steps) {
    if (table) release(table);
    table = allocate((room = steps) * sizeof(double));
  }
  std::vector<double> values(steps);
  for (long long step = 0; step < steps; ++step) values[step] = formula(step);
  copy(table, values.data(), steps * sizeof(double), stream);
  return (const double*)table;
}

template <class... Values> std::string key(Values... values) {
  std::string bytes = std::to_string(current_device());
  (bytes.append((const char*)&values, sizeof values), ...);
  return bytes;
}

// Launches as one graph what `queue` launches. The graph is built once for each key.
template <class Queue> void replay(Stream stream, const std::string& key, Queue queue) {
  thread_local std::map<std::string, Graph> graphs;
  if (graphs.size() >= 1024 && graphs.count(key) == 0) graphs.clear();
  graphs.try_emplace(key, queue).first->second.launch(stream);
}
