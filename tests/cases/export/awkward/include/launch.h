#pragma once

struct Job {
  char by;
  int* to;
  double weight;
};
