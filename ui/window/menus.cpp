#include "ui/window/menus.h"

#include "core/lab/assist/help.h"
#include "core/lab/session/samples.h"
#include "ui/kit/plain_text.h"
#include "ui/panes/guide/bench_findings_pane.h"
#include "ui/panes/guide/learn_pane.h"
#include "ui/panes/results/debug_pane.h"
#include "ui/panes/results/launches_pane.h"
#include "ui/window/export_dialog.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>

#include <algorithm>

namespace kernellab {
namespace {

QString menuText(const char* text) {
    return MainWindow::tr(text);
}

/// The code view that has the keyboard, so that commands work in listings too. Else the editor.
CodeView& focusedView(EditorTabs& tabs) {
    auto* view = qobject_cast<CodeView*>(QApplication::focusWidget() ? QApplication::focusWidget()
                                                                     : tabs.window()->focusWidget());
    return view ? *view : tabs.current()->editor();
}

void addFileMenu(QMenu& menu, MainWindow& window) {
    EditorTabs* tabs = &window.tabs();
    QMenu* fresh = menu.addMenu(menuText("&New"));
    fresh->addAction(menuText("&Parent and child"), tabs, [tabs] { tabs->openTemplate("parent_and_child"); });
    fresh->addAction(menuText("&Loop"), tabs, [tabs] { tabs->openTemplate("loop"); });
    fresh->addAction(menuText("&Empty file"), QKeySequence::New, tabs, &EditorTabs::openNew);
    menu.addAction(menuText("&Open…"), QKeySequence::Open, tabs, &EditorTabs::askToOpen);
    QMenu* recent = menu.addMenu(menuText("Open &recent"));
    QObject::connect(&menu, &QMenu::aboutToShow, recent, [recent, tabs] {
        recent->clear();
        for (const QString& path : EditorTabs::recentFiles())
            recent->addAction(withoutMnemonic(path), tabs, [tabs, path] { tabs->open(path); });
        recent->setEnabled(!recent->isEmpty());
    });
    QMenu* sampleMenu = menu.addMenu(menuText("Open sa&mple"));
    for (const SourceFile& sample : samples())
        sampleMenu->addAction(qt(sample.name), tabs, [tabs, sample] { tabs->openText(sample); });
    menu.addAction(menuText("Open a folder of &lessons…"), &window, [&window] {
        if (const QString folder =
                QFileDialog::getExistingDirectory(&window, menuText("Open a lesson, or a folder of them"));
            !folder.isEmpty())
            window.pane<LearnPane>().openFolder(folder);
    });
    menu.addSeparator();
    menu.addAction(menuText("&Save"), QKeySequence::Save, tabs, [tabs] { tabs->save(*tabs->current()); });
    menu.addAction(menuText("Save &as…"), QKeySequence("Ctrl+Shift+S"), tabs,
                   [tabs] { tabs->saveUnderNewName(*tabs->current()); });
    menu.addAction(menuText("Save a re&port…"), &window, [&window] {
        window.saveReport(QFileDialog::getSaveFileName(&window, menuText("Save a report"), "report.html"));
    });
    menu.addAction(menuText("&Export as a project…"), &window, [&window] { askToExport(window); });
    menu.addSeparator();
    menu.addAction(menuText("&Close"), QKeySequence("Ctrl+W"), tabs,
                   [tabs] { tabs->close(*tabs->current()); });
    menu.addAction(menuText("&Quit"), QKeySequence("Ctrl+Q"), &window, &QWidget::close);
}

void addEditMenu(QMenu& menu, EditorTabs* tabs) {

    const auto add = [&](const char* text, const QKeySequence& key, void (QsciScintilla::*act)()) {
        QAction* action =
            menu.addAction(menuText(text), key, tabs, [tabs, act] { (focusedView(*tabs).*act)(); });
        action->setShortcutContext(key == QKeySequence::Copy ? Qt::WidgetShortcut : Qt::WindowShortcut);
    };
    add("&Undo", QKeySequence::Undo, &QsciScintilla::undo);
    add("&Redo", QKeySequence("Ctrl+Shift+Z"), &QsciScintilla::redo);
    menu.addSeparator();
    add("Cu&t", QKeySequence::Cut, &QsciScintilla::cut);
    add("&Copy", QKeySequence::Copy, &QsciScintilla::copy);
    add("&Paste", QKeySequence::Paste, &QsciScintilla::paste);
    menu.addSeparator();
    FindBar* bar = &tabs->findBar();
    menu.addAction(menuText("&Find…"), QKeySequence::Find, bar, [bar, tabs] {
        bar->setView(&focusedView(*tabs));
        bar->open(false);
    });
    menu.addAction(menuText("Find &next"), Qt::Key_F3, bar, [bar] { bar->findNext(true); });
    menu.addAction(menuText("Find pre&vious"), Qt::SHIFT | Qt::Key_F3, bar, [bar] { bar->findNext(false); });
    menu.addAction(menuText("R&eplace…"), QKeySequence("Ctrl+H"), bar, [bar, tabs] {
        bar->setView(&tabs->current()->editor());
        bar->open(true);
    });
}

void addCodeMenu(QMenu& menu, EditorTabs* tabs) {
    const auto add = [&](const char* text, const char* key, void (CodeAssist::*act)()) {
        menu.addAction(menuText(text), QKeySequence(key), tabs,
                       [tabs, act] { (tabs->current()->assist().*act)(); });
    };
    add("&Complete", "Ctrl+Space", &CodeAssist::complete);
    menu.addAction(menuText("Go to &definition or label"), Qt::Key_F12, tabs,
                   [tabs] { emit focusedView(*tabs).definitionWanted(); });
    menu.addAction(menuText("&Explain this line"), Qt::SHIFT | Qt::Key_F1, tabs,
                   [tabs] { focusedView(*tabs).explainAtCursor(); });
    add("Go to li&ne…", "Ctrl+G", &CodeAssist::askForLine);
    add("&Outline…", "Ctrl+Shift+O", &CodeAssist::showOutline);
    menu.addSeparator();
    add("&Toggle comment", "Ctrl+/", &CodeAssist::toggleComment);
    add("&Format", "Ctrl+Shift+I", &CodeAssist::format);
    QMenu* snippets = menu.addMenu(menuText("Insert a &launch"));
    for (const Snippet& snippet : launchSnippets())
        snippets->addAction(qt(snippet.title), tabs,
                            [tabs, snippet] { tabs->current()->assist().insertSnippet(snippet.text); });
}

void addThemeMenu(QMenu& menu, Theme* theme) {
    auto* group = new QActionGroup(&menu);
    for (const auto& [text, mode] : {std::pair("As the &system", Theme::Mode::System),
                                     {"&Light", Theme::Mode::Light},
                                     {"&Dark", Theme::Mode::Dark}}) {
        QAction* action =
            menu.addAction(menuText(text), theme, [theme, chosen = mode] { theme->setMode(chosen); });
        action->setCheckable(true);
        action->setChecked(theme->mode() == mode);
        group->addAction(action);
    }
}

void addViewMenu(QMenu& menu, MainWindow& window) {
    EditorTabs* tabs = &window.tabs();
    Panes* panes = &window.panes();
    menu.addAction(menuText("&Editor"), QKeySequence("Alt+0"), tabs, [tabs] { tabs->current()->setFocus(); });
    for (const Panes::Dock& entry : panes->docks())
        menu.addAction(entry.widget->windowTitle(), entry.key, entry.widget, [pane = entry.pane] {
            pane->bringToFront();
            pane->focusContent();
        });
    menu.addSeparator();
    menu.addAction(menuText("The &message bar's buttons"), &window,
                   [&window] { Banner::focusNextButton(window); })
        ->setShortcuts({QKeySequence("Alt+Return"), QKeySequence("Alt+Enter")});
    FindingsPane* findings = &window.pane<BenchFindingsPane>();
    menu.addAction(menuText("&Next finding"), Qt::Key_F8, findings, [findings] { findings->step(1); });
    menu.addAction(menuText("&Previous finding"), Qt::SHIFT | Qt::Key_F8, findings,
                   [findings] { findings->step(-1); });
    menu.addAction(menuText("Next ta&b"), QKeySequence("Ctrl+PgDown"), tabs, [tabs] { tabs->showNext(1); });
    menu.addAction(menuText("Previous t&ab"), QKeySequence("Ctrl+PgUp"), tabs,
                   [tabs] { tabs->showNext(-1); });
    menu.addSeparator();
    menu.addAction(menuText("Zoom &in"), tabs, [tabs] { tabs->zoom(1); })
        ->setShortcuts({QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")});
    menu.addAction(menuText("Zoom &out"), QKeySequence::ZoomOut, tabs, [tabs] { tabs->zoom(-1); });
    menu.addAction(menuText("Reset &zoom"), QKeySequence("Ctrl+0"), tabs, &EditorTabs::resetZoom);
    menu.addSeparator();
    QAction* coloured =
        menu.addAction(menuText("&Colour linked lines"), &window.codeLinks(), &CodeLinks::setColoured);
    coloured->setCheckable(true);
    coloured->setChecked(window.codeLinks().isColoured());
    menu.addAction(menuText("Enlar&ge this pane, or go back"), Qt::Key_F11, panes, &Panes::toggleEnlarged);
    menu.addAction(menuText("Pro&jector: large type"), QKeySequence("Ctrl+Shift+P"), &window,
                   &MainWindow::setLargeType)
        ->setCheckable(true);
    addThemeMenu(*menu.addMenu(menuText("&Theme")), &window.theme());
    menu.addAction(menuText("&Reset layout"), panes, &Panes::resetLayout);
}

void addOrderMenu(QMenu& menu, MainWindow& window) {
    Order* order = &window.bench().runs().options.order;
    auto* group = new QActionGroup(&menu);
    for (const auto& [text, kind] : {std::pair("&Forward", Order::Kind::Forward),
                                     {"&Reverse", Order::Kind::Reverse},
                                     {"&Shuffle…", Order::Kind::Shuffle}}) {
        QAction* action = menu.addAction(menuText(text), &window, [&window, order, chosen = kind] {
            order->kind = chosen;
            if (chosen == Order::Kind::Shuffle)
                order->seed = QInputDialog::getInt(&window, menuText("Shuffle"), menuText("Seed:"),
                                                   static_cast<int>(order->seed), 0);
        });
        action->setCheckable(true);
        action->setChecked(order->kind == kind);
        group->addAction(action);
    }
}

void addOptionsMenu(QMenu& menu, MainWindow& window) {
    const auto overrides = [&window]() -> Overrides& { return window.tabs().program()->overrides; };
    for (const auto& [text, member] : {std::pair("&Debug (-G)", &Overrides::debugInfo),
                                       {"&Fast math", &Overrides::fastMath},
                                       {"&Link-time optimisation", &Overrides::lto}}) {
        QAction* action =
            menu.addAction(menuText(text), &window, [&window, overrides, option = member](bool isOn) {
                overrides().*option = isOn;
                window.bench().rebuild();
            });
        action->setCheckable(true);
        QObject::connect(&menu, &QMenu::aboutToShow, action,
                         [action, overrides, option = member] { action->setChecked(overrides().*option); });
    }
    menu.addAction(menuText("&Register cap…"), &window, [&window, overrides] {
        const int cap = QInputDialog::getInt(&window, menuText("Register cap"),
                                             menuText("Registers a thread, or 0 for no cap:"),
                                             overrides().maxRegisters, 0, 255, 8);
        overrides().maxRegisters = cap == 0 ? 0 : std::max(cap, 16);
        window.bench().rebuild();
    });
}

void addRunMenu(QMenu& menu, MainWindow& window) {
    const LabToolBar& bar = window.toolBar();
    menu.addActions({bar.run, bar.compare, bar.trace, bar.stop});
    menu.addAction(menuText("Run &main with…"), &window, [&window] { window.bench().startMain(); });
    menu.addAction(menuText("R&ecord main…"), &window, [&window] {
        const QString suggested =
            qt(fs::path(window.tabs().program()->name()).replace_extension().string() + "_recorded.cu");
        if (const QString file =
                QFileDialog::getSaveFileName(&window, menuText("Record main as run settings"), suggested);
            !file.isEmpty())
            window.bench().startMain(file.toStdString());
    });
    menu.addAction(menuText("Check the &lesson"), &window.pane<LearnPane>(), &LearnPane::check)
        ->setShortcuts({QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")});
    LaunchesPane* launches = &window.pane<LaunchesPane>();
    menu.addAction(menuText("&Next launch"), Qt::Key_F10, launches, [launches] { launches->step(1); });
    menu.addAction(menuText("Pre&vious launch"), Qt::SHIFT | Qt::Key_F10, launches,
                   [launches] { launches->step(-1); });
    menu.addSeparator();
    menu.addAction(menuText("&Build again"), Qt::Key_F7, &window, [&window] {
        window.tabs().current()->release();
        window.bench().rebuild();
    });
    addOptionsMenu(*menu.addMenu(menuText("Build o&ptions")), window);
    addOrderMenu(*menu.addMenu(menuText("&Order on the CPU simulator")), window);
    bool& checks = window.bench().runs().options.checks;
    QAction* checking = menu.addAction(menuText("Chec&ks on the CPU simulator"), &window,
                                       [&checks](bool isOn) { checks = isOn; });
    checking->setCheckable(true);
    checking->setChecked(checks);
    menu.addAction(menuText("&Time-out…"), &window, [&window] {
        double& seconds = window.bench().runs().options.timeoutSeconds;
        seconds =
            QInputDialog::getDouble(&window, menuText("Time-out"),
                                    menuText("Stop a run after this many seconds:"), seconds, 0.1, 86400, 1);
    });
}

void addDebugMenu(QMenu& menu, MainWindow& window) {
    DebugPane* debug = &window.pane<DebugPane>();
    menu.addActions(debug->moves());
    menu.addAction(menuText("&End debugging"), debug, &DebugPane::end);
    menu.addSeparator();
    EditorTabs* tabs = &window.tabs();
    menu.addAction(menuText("&Toggle breakpoint"), QKeySequence("Ctrl+F9"), tabs,
                   [tabs] { tabs->current()->margin().toggle(tabs->current()->editor().cursorLine() + 1); });
    menu.addAction(menuText("Breakpoint for &some threads…"), QKeySequence("Ctrl+Shift+F9"), tabs,
                   [tabs] { tabs->current()->margin().edit(tabs->current()->editor().cursorLine() + 1); });
    menu.addSeparator();
    menu.addAction(menuText("Count each &line"), debug, &DebugPane::countLines);
}

}  // namespace

void addMenus(MainWindow& window) {
    QMenuBar& bar = *window.menuBar();
    addFileMenu(*bar.addMenu(menuText("&File")), window);
    addEditMenu(*bar.addMenu(menuText("&Edit")), &window.tabs());
    addCodeMenu(*bar.addMenu(menuText("&Code")), &window.tabs());
    addViewMenu(*bar.addMenu(menuText("&View")), window);
    addRunMenu(*bar.addMenu(menuText("&Run")), window);
    addDebugMenu(*bar.addMenu(menuText("De&bug")), window);
    QMenu* doctor = bar.addMenu(menuText("D&octor"));
    doctor->addAction(menuText("Explain a &log…"), QKeySequence("Ctrl+Shift+L"), &window,
                      [&window] { window.explainLog(); });
    doctor->addAction(menuText("Inspect a &binary…"), QKeySequence("Ctrl+Shift+B"), &window, [&window] {
        if (const QString path = QFileDialog::getOpenFileName(
                &window, menuText("Inspect a cubin, fatbin, PTX, object, library or executable"));
            !path.isEmpty())
            window.inspectBinary(path);
    });
    QMenu* help = bar.addMenu(menuText("&Help"));
    help->addAction(menuText("&Manual"), Qt::Key_F1, &window,
                    [&window] { window.showManual(window.manualLinkHere()); });
    help->addAction(menuText("&Tutorial"), &window, [&window] { window.showManual("tutorial.md"); });
    help->addAction(menuText("&Glossary"), &window, [&window] { window.showManual("glossary.md"); });
    help->addAction(menuText("&Welcome and samples"), &window, [&window] {
        window.pane<LearnPane>().showLesson(-1);
        window.pane<LearnPane>().bringToFront();
    });
    help->addAction(menuText("&About Kernel Lab"), &window, [&window] {
        QMessageBox::about(&window, menuText("About Kernel Lab"),
                           menuText("Kernel Lab " KERNELLAB_VERSION "\nA lab for CUDA dynamic parallelism."));
    });
}

}  // namespace kernellab
