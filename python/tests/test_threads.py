import _thread
import asyncio
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import belfrog


def once_working(kb, action):
    """Act from another thread, which can run only if the work has released the interpreter's lock."""
    before = kb.progress

    def wait_and_act():
        while kb.progress == before:
            time.sleep(0.001)
        action()

    threading.Thread(target=wait_and_act, daemon=True).start()


@pytest.mark.parametrize("interrupt", [lambda: os.kill(os.getpid(), signal.SIGINT), _thread.interrupt_main])
def test_ctrl_c_interrupts_the_work_and_the_knowledge_base_goes_on(endless, interrupt):
    for _ in range(3):
        once_working(endless, interrupt)
        with pytest.raises(KeyboardInterrupt) as raised:
            endless.ask("Count(?n)")
        # The time limit would leave its own error behind the interrupt.
        assert not isinstance(raised.value.__context__, belfrog.LimitError)
        assert endless.count("Count(3)") == 1


def test_ctrl_c_reaches_a_procedure_s_own_question_whatever_the_handler(kb, endless):
    kb.procedure("Inner")(lambda n: endless.count("Count(?n)"))
    usual = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        once_working(endless, lambda: os.kill(os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            kb.ask("Inner(1, ?n)")
    finally:
        signal.signal(signal.SIGINT, usual)
    assert kb.count("Sum(1, 2, ?n)") == endless.count("Count(3)") == 1


def test_another_thread_can_cancel(endless):
    endless.cancel()
    assert endless.count("Count(3)") == 1
    once_working(endless, endless.cancel)
    with pytest.raises(belfrog.CancelledError):
        endless.ask("Count(?n)")


def test_an_event_loop_still_gets_its_signals(endless):
    async def main():
        heard = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, heard.set)
        once_working(endless, lambda: (os.kill(os.getpid(), signal.SIGUSR1), endless.cancel()))
        with pytest.raises(belfrog.CancelledError):
            endless.ask("Count(?n)")
        return await asyncio.wait_for(heard.wait(), 30)

    assert asyncio.run(main())


def test_threads_take_turns_on_one_knowledge_base_and_forks_work_side_by_side(kb):
    kb.procedure("Double")(lambda n: 2 * n)
    kb.tell("declare N(n)\n {N(?n), Double(?n, ?d)} &=> Twice(?d).")

    def work(n):
        kb.add_facts("N", [(n,)])
        return kb.fork().count("Twice(?d)", d=2 * n)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(100))) == [1] * 100
    assert kb.count("Twice(?d)") == 100


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning", "ignore:.*fork.*:RuntimeWarning")
def test_a_forked_process_has_threads_of_its_own(kb):
    def pairs(name):
        kb.add_facts(name, {"a": range(200_000), "b": range(1, 200_001)})
        return len(kb.ask(f"{name}(?a, ?b) and {name}(?b, ?c)").to_arrow())

    assert pairs("Parent") == 199_999
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(int(pairs("Child") != 199_999)))
    child.daemon = True
    child.start()
    child.join(120)
    assert child.exitcode == 0
