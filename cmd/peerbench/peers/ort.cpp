// ort-timer MODEL ROWS WIDTH BATCH prints the median seconds a row that ONNX Runtime
// takes on one thread. ROWS holds 256 rows of float32. Every tensor is made beforehand.
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const int64_t rows = 256, width = std::stol(argv[3]), batch = std::stol(argv[4]);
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

  using clock = std::chrono::steady_clock;
  const auto since = [](clock::time_point start) { return std::chrono::duration<double>(clock::now() - start).count(); };
  std::vector<double> times;
  for (const auto first = clock::now(); times.size() < 15 && (times.size() < 3 || since(first) < 0.5);) {
    int64_t done = 0;
    const auto start = clock::now();
    for (; since(start) < 0.01; done += rows) {
      for (auto& input : inputs) session.Run(run, &in_name, &input, 1, &out_name, outputs.data(), 1);
    }
    times.push_back(since(start) / done);
  }
  std::sort(times.begin(), times.end());
  std::printf("%g\n", times[times.size() / 2]);
}
