/*
 * Files of optimised models, which all of the server's processes map and so share.
 *
 * They lie among PostgreSQL's temporary files. Backups leave those out, a standby has its own, and
 * every start of the server removes them. So they need no fsync, and never meet another processor.
 *
 * A model has a directory, named by its digest, that appears by a rename. Its files never change.
 * An empty third file, the seal, is named by a hash of what stat() says of the other two, and of
 * the libraries' versions. So any write to them breaks the seal, and checking it reads no weights.
 */
#include "onnx/store/shared_files.h"

#include "onnx/runtime/load.h"

#include "common/file_utils.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define TEMPORARY_FILES "base/" PG_TEMP_FILES_DIR
#define ROOT TEMPORARY_FILES "/" PG_TEMP_FILE_PREFIX "_onnx"
#define UNFINISHED ROOT "/unfinished"
#define GRAPH_NAME "model.onnx"
#define WEIGHTS_NAME "weights"

#define LOCK_POLL_MILLISECONDS 5
/* The deadlock detector does not know this lock, so a wait for it must end. */
#define LOCK_POLLS 6000
/* The weights are written as they are and packed. As much again is left free for the database. */
#define FREE_BYTES_PER_BYTE 4

static char *
child_path(const char *directory, const char *name)
{
	return psprintf("%s/%s", directory, name);
}

static char *
directory_of(const Digest *digest)
{
	char name[2 * sizeof(digest->bytes) + 1] = {0};

	hex_encode((const char *) digest->bytes, sizeof(digest->bytes), name);
	return child_path(ROOT, name);
}

/* The paths of what a directory holds; none if it cannot be read. */
static List *
entries_of(const char *directory)
{
	DIR *listing = AllocateDir(directory);
	List *paths = NIL;

	if (listing == NULL)
		return NIL;
	for (struct dirent *entry; (entry = ReadDirExtended(listing, directory, LOG)) != NULL;)
		if (entry->d_name[0] != '.')
			paths = lappend(paths, child_path(directory, entry->d_name));
	FreeDir(listing);
	return paths;
}

static void
remove_directory(const char *directory)
{
	ListCell *cell = NULL;

	foreach (cell, entries_of(directory))
		unlink(lfirst(cell));
	rmdir(directory);
}

void
shared_files_remove(const Digest *digest)
{
	remove_directory(directory_of(digest));
}

/* The seal */

static uint64
hash_text(const char *text, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) text, (int) strlen(text), seed);
}

static uint64
hash_status(const char *path, uint64 seed)
{
	struct stat status = {0};
	int64 facts[] = {stat(path, &status), 0, 0, 0, 0};

	facts[1] = (int64) status.st_ino;
	facts[2] = status.st_size;
	facts[3] = status.st_ctim.tv_sec;
	facts[4] = status.st_ctim.tv_nsec;
	return hash_bytes_extended((const unsigned char *) facts, sizeof(facts), seed);
}

/* It also records the one thing that is needed of the original file. */
static char *
seal_of(const char *directory, bool keeps_rows_apart)
{
	uint64 hash = hash_text(ort->GetBuildInfoString(), hash_text(TENSOR_VERSION, keeps_rows_apart));

	hash = hash_text(ort_version, hash);
	hash = hash_status(child_path(directory, GRAPH_NAME), hash);
	hash = hash_status(child_path(directory, WEIGHTS_NAME), hash);
	return psprintf("%s/seal-%llx", directory, (unsigned long long) hash);
}

static bool
exists(const char *path)
{
	return access(path, F_OK) == 0;
}

/* Always false. */
static bool
give_up(const SharedModel *model, const char *cause)
{
	ereport(LOG, (errmsg("could not share model \"%s\" among connections", model->name),
				  errdetail_internal("%s", cause), errhidestmt(true)));
	return false;
}

static bool
give_up_at_error(Context *cx, const SharedModel *model)
{
	raise_if_interrupted(cx);
	return give_up(model, cx->error.detail);
}

bool
shared_files_open(Context *cx, SharedModel *model)
{
	const char *directory = directory_of(model->digest);
	bool keeps_rows_apart = exists(seal_of(directory, true));
	const char *seal = seal_of(directory, keeps_rows_apart);

	TRY(exists(seal));
	if (!session_open_saved(cx, child_path(directory, GRAPH_NAME), model->session))
	{
		session_close(model->session);
		return give_up_at_error(cx, model);
	}

	/* The two files could be of different writers, if the directory was replaced meanwhile. */
	if (strcmp(seal, seal_of(directory, keeps_rows_apart)) != 0)
	{
		session_close(model->session);
		return false;
	}
	utimensat(AT_FDCWD, directory, NULL, 0);
	model->keeps_rows_apart = keeps_rows_apart;
	return true;
}

/* Writing */

int
shared_files_lock(void)
{
	MakePGDirectory(TEMPORARY_FILES);
	MakePGDirectory(ROOT);

	int lock = OpenTransientFile(ROOT, O_RDONLY);

	for (int poll = 0; lock >= 0 && poll < LOCK_POLLS; poll++)
	{
		if (flock(lock, LOCK_EX | LOCK_NB) == 0)
			return lock;
		if (errno != EWOULDBLOCK)
			break;
		WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, LOCK_POLL_MILLISECONDS,
				  PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	shared_files_unlock(lock);
	return -1;
}

void
shared_files_unlock(int lock)
{
	if (lock >= 0)
		CloseTransientFile(lock);
}

static uint64
bytes_in(const char *directory)
{
	uint64 bytes = 0;
	struct stat status;
	ListCell *cell = NULL;

	foreach (cell, entries_of(directory))
		if (stat(lfirst(cell), &status) == 0)
			bytes += (uint64) status.st_size;
	return bytes;
}

/*
 * Removes the models that were loaded longest ago, until the unfinished one fits beside the rest.
 */
static bool
make_room(void)
{
	uint64 limit = (uint64) cache_size * 1024;

	TRY(bytes_in(UNFINISHED) <= limit);
	for (int left = list_length(entries_of(ROOT)); left > 0; left--)
	{
		const char *oldest = NULL;
		double oldest_time = 0;
		uint64 total = 0;
		struct stat status;
		ListCell *cell = NULL;

		foreach (cell, entries_of(ROOT))
		{
			total += bytes_in(lfirst(cell));
			if (strcmp(lfirst(cell), UNFINISHED) == 0 || stat(lfirst(cell), &status) != 0)
				continue;

			double time = (double) status.st_mtim.tv_sec + 1e-9 * (double) status.st_mtim.tv_nsec;

			if (oldest == NULL || time < oldest_time)
			{
				oldest = lfirst(cell);
				oldest_time = time;
			}
		}
		if (total <= limit || oldest == NULL)
			return total <= limit;
		remove_directory(oldest);
	}
	return false;
}

static bool
write_files(Context *cx, const SharedModel *model, Bytes file)
{
	struct statvfs disk;

	if (MakePGDirectory(UNFINISHED) != 0 || statvfs(UNFINISHED, &disk) != 0)
		return give_up(model, strerror(errno));
	if ((uint64) disk.f_bavail * disk.f_frsize / FREE_BYTES_PER_BYTE < file.size)
		return give_up(model, "The disk is nearly full.");
	if (!load_and_save(cx, file, UNFINISHED "/" GRAPH_NAME, WEIGHTS_NAME))
		return cx->error.status != STATUS_INTERRUPTED && give_up(model, cx->error.detail);
	if (!make_room())
		return give_up(model, "Its files are larger than tensor_onnx.cache_size.");

	int seal = OpenTransientFile(seal_of(UNFINISHED, model->keeps_rows_apart), O_WRONLY | O_CREAT);

	if (seal < 0 || CloseTransientFile(seal) != 0 ||
		rename(UNFINISHED, directory_of(model->digest)) != 0)
		return give_up(model, strerror(errno));
	return true;
}

bool
shared_files_create(Context *cx, SharedModel *model, Bytes file)
{
	remove_directory(UNFINISHED);
	shared_files_remove(model->digest);
	if (write_files(cx, model, file) && shared_files_open(cx, model))
		return true;
	remove_directory(UNFINISHED);
	shared_files_remove(model->digest);
	raise_if_interrupted(cx);
	return false;
}
