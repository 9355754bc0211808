#pragma once

namespace kernellab {

class MainWindow;

/// Asks what to export, for which framework and to where, and does so in the background.
void askToExport(MainWindow& window);

}  // namespace kernellab
