#pragma once

#include "core/lab/session/build.h"
#include "ui/editor/code_assist.h"
#include "ui/editor/code_editor.h"
#include "ui/editor/debug_margin.h"
#include "ui/editor/recovery.h"
#include "ui/kit/banner.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace kernellab {

/// One tab: an editor, the file behind it, and the toolbar's choices for it.
class Document : public QWidget {
    Q_OBJECT
public:
    Document(Recovery& recovery, int id, const Draft& draft, QWidget* parent = nullptr);

    CodeEditor& editor() const { return *editor_; }
    Banner& banner() const { return *banner_; }
    CodeAssist& assist() const { return *assist_; }
    DebugMargin& margin() const { return *margin_; }
    const std::string& name() const { return name_; }
    /// A header is known to the compiler by the path that led to it.
    bool isNamed(const std::string& file) const {
        return file == name_ || (isOnDisk_ && canonicalName(file) == name_);
    }
    bool isOnDisk() const { return isOnDisk_; }
    bool isModified() const { return differsFromDisk_ || editor_->isModified(); }
    QString title() const;
    QString format() const;
    SourceFile source() const;

    /// On failure the banner says why, and both the text and the file are as they were.
    bool saveAs(const std::string& path);

    /// Signals an edit that has been made and not signalled yet.
    void settleEdits();

    /// The user has chosen to lose the unsaved text.
    void discard() { recovery_.drop(id_); }

    /// Keeps the tab for the next start, after those that were parked before it.
    Status park(bool isCurrent, bool withChanges);
    void unpark(const ParkedTab& tab);

    /// The text may be what crashed the last lab, so it is not built until the user asks.
    void holdAsRecovered();
    /// Generated code, which is no program by itself.
    bool isForReading() const { return !isOnDisk_ && name_.ends_with(".txt"); }
    bool isHeld() const { return held_; }
    void release();

    Overrides overrides;

signals:
    /// After the text has been kept for recovery.
    void edited();
    void titleChanged();

private:
    void keepDraft();
    void announceEdit();
    void markSaved();
    void watch();
    void checkDisk();
    void takeFromDisk(const DecodedText& disk);

    Recovery& recovery_;
    int id_;
    std::string name_;
    bool isOnDisk_;
    Encoding encoding_;
    std::optional<std::uint64_t> diskHash_;  // Of the text that the file had when last seen.
    bool differsFromDisk_ = false;           // In a way that the editor's undo history does not know.
    bool held_ = false;
    Banner* banner_ = new Banner;
    CodeEditor* editor_ = new CodeEditor;
    CodeAssist* assist_ = new CodeAssist(*this);
    DebugMargin* margin_ = new DebugMargin(*editor_);
    QFileSystemWatcher watcher_;
    QTimer editsSettled_;
    QTimer diskSettled_;
};

}  // namespace kernellab
