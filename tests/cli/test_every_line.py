"""Every line that anyone adds runs once, and its result goes where it is expected."""
import itertools
import signal
import time
import unittest

import reference
from harness import AID, OTHER_AID, CliTest, lucas_lehmer, res64

P = 2207
WAITING = "Waiting for more work."


class Writers(CliTest):
    def open_to_append(self, name):
        file = open(self.folder / name, "ab", buffering=0)
        self.addCleanup(file.close)
        return file

    def assert_at_rest(self):
        self.assertEqual([name for name in self.files() if "worktodo" in name], ["worktodo.txt"])
        self.assertEqual(self.read("worktodo.txt"), b"")

    def test_one_that_opened_the_work_file_before_a_test_ended(self):
        self.write("worktodo.txt", "Test=523\n")
        with self.open_to_append("worktodo.txt") as file:
            self.run_program()
            file.write(b"Test=541\n")
        self.assertIn("1 to do", self.run_program("--status")[0])
        self.run_program()
        self.assertEqual(self.answered(), [(523, None), (541, None)])
        self.assert_at_rest()

    def test_one_that_keeps_the_add_file_open_from_run_to_run(self):
        with self.open_to_append("worktodo.add") as file:
            for p in 523, 541, 547:
                file.write(f"Test={p}\n".encode())
                self.run_program()
        self.run_program()
        self.assertEqual(self.answered(), [(523, None), (541, None), (547, None)])
        self.assert_at_rest()

    def pause_in_mid_line(self, name):
        with self.open_to_append(name) as file:
            file.write(f"Test=523\nDoubleCheck={AID},1279".encode())
            process = self.start("--json")
            self.next_event(process, "result", exponent=523)
            time.sleep(1.5)  # it looks every second
            file.write(b"1,76,1\n")
        process.communicate()
        self.assertEqual(self.answered(), [(523, None), (12791, AID)])
        self.assert_at_rest()

    def test_one_that_pauses_in_a_line_of_the_add_file(self):
        self.pause_in_mid_line("worktodo.add")

    def test_one_that_pauses_in_a_line_of_the_work_file(self):
        self.pause_in_mid_line("worktodo.txt")

    def test_one_that_finds_no_work_file_for_an_instant(self):
        self.environment = {"FAULT_PLAIN": "1", "FAULT_APPEND": "Test=541\n"}
        self.write("worktodo.txt", "Test=523\n")
        self.run_program(program="lehmer_faulty")
        self.assertEqual(self.answered(), [(523, None), (541, None)])

    def test_an_add_file_that_cannot_be_removed(self):
        self.program, self.environment = "lehmer_faulty", {"FAULT_STUCK": "worktodo.add"}
        self.write("worktodo.add", "Test=523\n")
        process = self.start("--json", "--wait")
        self.next_event(process, "notice", message=WAITING)
        process.terminate()
        self.assertIn("worktodo.add cannot be removed", process.communicate()[1])
        self.assertIn("0 to do", self.run_program("--status")[0])
        self.run_program()
        self.assertEqual(self.answered(), [(523, None)])

        for text in "Test=523\nTest=541\n", "Test=547\n":
            self.write("worktodo.add", text)
            self.run_program()
        self.environment = {}
        self.run_program()
        self.assertEqual(self.answered(), [(523, None), (541, None), (547, None)])
        self.assert_at_rest()

    def test_a_finished_line_that_cannot_be_removed_for_a_while(self):
        self.write("worktodo.txt", f"Test={AID},523\n")
        self.run_program()
        self.write("worktodo.txt", f"Test={AID},523\n")
        (self.folder / "worktodo.txt.lehmer-tmp").mkdir()
        process = self.start("--json", "--wait")
        self.next_warning(process, "cannot write")
        (self.folder / "worktodo.txt.lehmer-tmp").rmdir()
        self.wait_until(lambda: self.read("worktodo.txt") == b"")
        self.assertEqual(self.answered(), [(523, AID)])

    def test_a_finished_line_that_is_out_of_sight_as_a_run_starts(self):
        self.write("worktodo.txt", "Test=523\n")
        (self.folder / "worktodo.txt.lehmer-tmp").mkdir()
        self.run_until_stuck()
        (self.folder / "worktodo.txt.lehmer-tmp").rmdir()
        with self.locked("worktodo.txt") as file:
            file.truncate(0)
            process = self.start("--json")
            self.next_warning(process, "waiting for another program")
            file.write("Test=523\n")
        process.communicate()
        self.assertEqual(self.answered(), [(523, None)])
        self.assert_at_rest()

    def test_without_any_checkpoint_a_result_is_recorded_and_only_an_id_shows_whose_it_is(self):
        for aid, runs in (AID, 1), (None, 2):
            self.setUp()
            self.write("worktodo.txt", f"Test={aid or 'N/A'},523\n")
            obstacles = [self.folder / "M523.ll.ckpt.new", self.folder / "worktodo.txt.lehmer-tmp"]
            for obstacle in obstacles:
                obstacle.mkdir()
            self.assertIn("was not saved", self.run_until_stuck())
            self.assertEqual(self.answered(), [(523, aid)])
            for obstacle in obstacles:
                obstacle.rmdir()
            self.run_program()
            self.assertEqual(self.answered(), [(523, aid)] * runs)
            self.assert_at_rest()

    def test_a_cert_whose_start_value_comes_late(self):
        self.write("worktodo.txt", f"Cert={AID},1,2,521,-1,30\n")
        process = self.start("--json", "--wait")
        self.next_event(process, "notice", message=WAITING)
        self.write("M521.cert", reference.as_bytes(521, 5))
        self.assertEqual(self.next_event(process, "result")["sha3-hash"],
                         reference.cert_hash(521, 5, 30))
        self.next_event(process, "notice", message=WAITING)
        process.terminate()
        self.assertEqual((process.wait(), self.answered()), (0, [(521, AID)]))


class OneExponentTwice(CliTest):
    def leave_prpll_save(self, k):
        self.write(f"ll-{P}/{P}-{k:09}.ll", reference.prpll_ll_save(P, k, lucas_lehmer(P, k)))

    def run_each_from_prplls_save(self, aids):
        for aid in aids:
            self.leave_prpll_save(1000)
            self.write("worktodo.txt", f"Test={aid or 'N/A'},{P}\n")
            self.run_program()
        self.assertEqual(self.answered(), [(P, aid) for aid in aids])

    def test_under_two_ids_from_prplls_saves(self):
        self.run_each_from_prplls_save([AID, OTHER_AID])

    def test_under_none(self):
        self.run_each_from_prplls_save([None, None])

    def each_kill_before_the_checkpoints_go(self, line):
        """Yields in a new folder for each that comes after the line has gone."""
        found = 0
        for step in itertools.count(12):
            self.setUp()
            self.write("worktodo.txt", line)
            self.environment = {"FAULT_KILL_AT": str(step)}
            process = self.start(program="lehmer_faulty")
            process.communicate()
            if process.returncode != -signal.SIGKILL:
                break
            if self.read("worktodo.txt") == b"" and "M523.ll.ckpt" in self.files():
                found += 1
                yield
        self.assertGreater(found, 0)

    def assign_anew_after_a_kill(self, first):
        for _ in self.each_kill_before_the_checkpoints_go(f"Test={first},523\n"):
            (self.folder / "results.txt").rename(self.folder / "sent.txt")
            self.write("worktodo.txt", f"Test={OTHER_AID},523\n")
            self.assertIn("Testing M523", self.run_program()[0])
            self.assertEqual(self.answered(), [(523, OTHER_AID)])
            self.assertEqual([name for name in self.files() if "523" in name], [])

    def test_after_a_kill_with_the_results_moved_away(self):
        self.assign_anew_after_a_kill(AID)

    def test_the_same_if_the_first_had_no_id(self):
        self.assign_anew_after_a_kill("N/A")

    def double_check_beside_prplls_save(self, k):
        self.run_program(P, "--iters", 100, "--shift", 7)
        self.leave_prpll_save(k)
        self.write("worktodo.txt", f"DoubleCheck={AID},{P}\n")
        self.assertRegex(self.run_program()[1], "shift 0.* may not count as a double check")
        (result,) = self.results()
        self.assertEqual(result["res64"].lower(), res64(P, P - 2))
        return result["shift-count"]

    def test_a_shift_is_worth_a_few_iterations(self):
        self.assertEqual(self.double_check_beside_prplls_save(101), 7 * 2**(P - 2) % P)

    def test_but_not_many(self):
        self.assertEqual(self.double_check_beside_prplls_save(2000), 0)


class Destinations(CliTest):
    def test_a_workers_file_by_its_name(self):
        self.write("worktodo-0.txt", "Test=523\n")
        self.run_program("worktodo-0.txt")
        self.assertEqual((self.answered("results-0.txt"), self.answered()), ([(523, None)], []))

    def test_a_workers_file_from_the_ini_file(self):
        self.write_all({"a/worktodo-3.txt": "Test=523\n",
                        "CUDALucas.ini": "WorkFile=a/worktodo-3.txt\nResultsFile=results.txt\n"})
        self.run_program()
        self.assertEqual(self.answered("a/results-3.txt"), [(523, None)])

    def test_a_trial_stays_out_of_autoprimenets_files(self):
        self.write("prime.ini", "[PrimeNet]\n")
        self.assertIn("lehmer-results.txt", self.run_program(4423)[0])
        self.assertIn("lehmer-proofs", self.run_program("--prp", 11, "--factors", 23)[0])
        self.assertEqual({"results.txt", "proof"} & set(self.files()), set())
        self.assertEqual(self.answered("lehmer-results.txt"), [(4423, None), (11, None)])
        self.assertEqual(self.read("lehmer-proofs/11-1.proof"), reference.proof(11, 1, "/23"))

    def test_unless_it_is_to_be_reported_or_is_an_assignment(self):
        self.write_all({"prime.ini": "", "worktodo.txt": f"Test={AID},523\n"})
        self.run_program(523)
        self.run_program("--prp", P, "--send")
        self.assertEqual(self.answered(), [(523, AID), (P, None)])
        self.assert_proven(2)

    def test_other_signs_of_autoprimenet(self):
        for files, results in (
                ({"results_sent.txt": ""}, "lehmer-results.txt"),
                ({"../prime.ini": "", "worktodo.txt": ""}, "lehmer-results.txt"),
                ({"../prime.ini": ""}, "results.txt"),
                ({"prime.ini": "", "CUDALucas.ini": "ResultsFile=mine.txt"}, "mine.txt"),
                ({"prime.ini": "results_file = mine.txt", "CUDALucas.ini": "ResultsFile=mine.txt"},
                 "lehmer-results.txt")):
            self.setUp()
            self.folder /= "gpu0"
            self.folder.mkdir()
            self.write_all(files)
            self.run_program(523)
            self.assertEqual(self.answered(results), [(523, None)], files)

    def test_a_prime_cofactor_of_the_queue_raises_no_alarm(self):
        self.write("prime.ini", "")
        for _ in range(2):
            self.write("worktodo.txt", f'PRP={AID},1,2,11,-1,"23"\n')
            self.run_program()
        self.assertEqual((self.answered(), self.answered("lehmer-results.txt")), ([], [(11, AID)]))

    def test_comments_and_quotes_in_the_ini_file(self):
        for value in "results.txt ; my results", "results.txt #my results", "'results.txt'":
            self.setUp()
            self.write("CUDALucas.ini", f"ResultsFile={value}\n")
            self.run_program(523)
            self.assertEqual(self.answered(), [(523, None)], value)

    def test_a_name_that_may_end_in_a_comment_is_refused(self):
        for value in "results.txt; my results", "results.txt#my results", "results.txt;":
            self.write("CUDALucas.ini", f"ResultsFile={value}\n")
            self.assertIn("line 1: ResultsFile needs a blank before a comment, or quotes",
                          self.run_program(523, code=2)[1])
        for value in "r#1.txt", '"r; 2.txt"':
            self.write("CUDALucas.ini", f"ResultsFile={value}\n")
            self.run_program(523)
            self.assertEqual(self.answered(value.strip('"')), [(523, None)])

    def assert_refused(self, ini):
        self.write_all({"worktodo.txt": "Test=523\n", "CUDALucas.ini": ini})
        before = self.files()
        for arguments in [], [541]:
            self.assertIn("cannot be both", self.run_program(*arguments, code=2)[1])
        self.assertEqual(self.files(), before)

    def test_the_work_file_as_the_results_file(self):
        self.assert_refused("ResultsFile=worktodo.txt\n")

    def test_other_files_with_two_jobs(self):
        (self.folder / "link").symlink_to("worktodo.txt")
        for name in "link", "./worktodo.add", "lehmer.log", "lehmer.lock", "CUDALucas.ini":
            self.assert_refused(f"ResultsFile={name}\n")
        self.assert_refused("WorkFile=lehmer.log\n")


if __name__ == "__main__":
    unittest.main()
