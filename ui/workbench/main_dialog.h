#pragma once

#include "core/lab/session/jobs.h"

class QObject;
class QWidget;

namespace kernellab {

/// What a main is given, once the user has agreed to run this document's host code. The dialog opens if they
/// have not yet, or with `asksAgain`. The answer is kept only for as long as the document is open.
std::optional<MainOptions> askToRunMain(QWidget& parent, QObject& document, const std::string& name,
                                        bool asksAgain);

}  // namespace kernellab
