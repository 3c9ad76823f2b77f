// ort-timer MODEL ROWS WIDTH BATCH FLUSH times ONNX Runtime on one thread, with warm
// caches if FLUSH is 0. ROWS holds 256 rows of float32. Every tensor is made beforehand.
#include <onnxruntime_cxx_api.h>

#include <fstream>
#include <string>
#include <vector>

extern "C" {
#include "timer.h"
}

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const int64_t rows = ROWS, width = std::stol(argv[3]), batch = std::stol(argv[4]);
  std::vector<float> x(rows * width);
  if (!std::ifstream(argv[2], std::ios::binary).read(reinterpret_cast<char*>(x.data()), 4 * x.size())) return 1;

  Ort::Env env(ORT_LOGGING_LEVEL_ERROR);
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
  Ort::Session session(env, argv[1], options);
  const std::string in = session.GetInputNames()[0], out = session.GetOutputNames()[0];
  const char *in_name = in.c_str(), *out_name = out.c_str();

  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const int64_t shape[] = {batch, width};
  std::vector<Ort::Value> inputs;
  for (int64_t at = 0; at < rows; at += batch) {
    inputs.push_back(Ort::Value::CreateTensor<float>(memory, &x[at * width], batch * width, shape, 2));
  }
  const Ort::RunOptions run;
  auto outputs = session.Run(run, &in_name, &inputs[0], 1, &out_name, 1);

  auto call = [&](long i) { session.Run(run, &in_name, &inputs[i], 1, &out_name, outputs.data(), 1); };
  const work through = [](void* state, long i) { (*static_cast<decltype(call)*>(state))(i); };
  if (const size_t flush = std::stoul(argv[5]); flush > 0) {
    time_cold(through, &call, flush);
  } else {
    time_warm(through, &call, rows / batch);
  }
}
