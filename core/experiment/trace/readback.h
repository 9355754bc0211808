#pragma once

#include "core/experiment/trace/instrument.h"
#include "core/runner/protocol/schedule.h"

namespace kernellab {

// The lab's end of an instrumented run on a GPU.

/// Adds the hidden buffer over the failure counts, which starts as zeros, and gives its index.
int addFailureBuffer(const Instrumented& instrumented, std::vector<BufferSpec>& buffers);

/// A finding for each site at which launches failed.
Findings readFailures(const Instrumented& instrumented, ByteView counts, const Limits& limits);

GridCounts readGridCounts(const Instrumented& instrumented, ByteView counts);

struct RecordBuffers {
    int records = -1;
    int ends = -1;
};

/// Adds the hidden buffers over the records.
RecordBuffers addRecordBuffers(std::vector<BufferSpec>& buffers);

/// Gives each launch its last parameter, with the index of the record that is never read.
void addRecordParameter(std::vector<Launch>& launches);

/// To be run on cleared records, before what is traced.
Schedule timerMeasurement();

using BufferReader = std::function<Result<Bytes>(int buffer, const ElementRange& range)>;

/// Adds the times and the device's launches to the log of the host's.
Result<GridLog> readRecords(const Instrumented& instrumented, GridLog log, const RecordBuffers& buffers,
                            const BufferReader& read);

}  // namespace kernellab
