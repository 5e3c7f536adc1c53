// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds and loads the installed module. */
#include <libkmod.h>
#include <stdio.h>
#include <string.h>

#include "machine.h"

#define ENROL "enrol DKMS's key with 'mokutil --import /var/lib/dkms/mok.pub'"

struct installed {
	struct kmod_ctx *context;
	struct kmod_module *module;

	typeof(kmod_new) *create;
	typeof(kmod_unref) *unref;
	typeof(kmod_set_log_priority) *set_log_priority;
	typeof(kmod_module_new_from_name) *module_new;
	typeof(kmod_module_unref) *module_unref;
	typeof(kmod_module_get_path) *get_path;
	typeof(kmod_module_probe_insert_module) *insert;
	typeof(kmod_module_get_info) *get_info;
	typeof(kmod_module_info_get_key) *get_key;
	typeof(kmod_module_info_get_value) *get_value;
	typeof(kmod_module_info_free_list) *free_list;
	typeof(kmod_list_next) *next;
};

static void release(struct installed *kmod)
{
	if (kmod->module)
		kmod->module_unref(kmod->module);
	if (kmod->context)
		kmod->unref(kmod->context);
}

/* libkmod brings in OpenSSL, which would double the resident size. */
static int find(struct installed *kmod, const char *const *configuration)
{
	const struct kp_symbol symbols[] = {
		{ "kmod_new", &kmod->create },
		{ "kmod_unref", &kmod->unref },
		{ "kmod_set_log_priority", &kmod->set_log_priority },
		{ "kmod_module_new_from_name", &kmod->module_new },
		{ "kmod_module_unref", &kmod->module_unref },
		{ "kmod_module_get_path", &kmod->get_path },
		{ "kmod_module_probe_insert_module", &kmod->insert },
		{ "kmod_module_get_info", &kmod->get_info },
		{ "kmod_module_info_get_key", &kmod->get_key },
		{ "kmod_module_info_get_value", &kmod->get_value },
		{ "kmod_module_info_free_list", &kmod->free_list },
		{ "kmod_list_next", &kmod->next },
	};
	int err = kp_load_library("libkmod.so.2", symbols, ARRAY_SIZE(symbols));

	if (err)
		return kp_fail(-err, "cannot look for the kpcm module: %s",
			       kpcm_error());
	kmod->context = kmod->create(NULL, configuration);
	if (!kmod->context)
		return kp_no_memory();
	kmod->set_log_priority(kmod->context, 0);
	if (kmod->module_new(kmod->context, "kpcm", &kmod->module) ||
	    !kmod->get_path(kmod->module))
		return kp_fail(
			ENOENT,
			"the kpcm module is not installed for this kernel: install it with DKMS");
	return 0;
}

static int insert(struct installed *kmod)
{
	int err = kmod->insert(kmod->module, KMOD_PROBE_APPLY_BLACKLIST, NULL,
			       NULL, NULL, NULL);

	if (err > 0)
		return kp_fail(
			EPERM,
			"the kpcm module is blacklisted in modprobe.d: run 'modprobe kpcm'");
	if (err == -EKEYREJECTED || err == -ENOKEY)
		return kp_fail(
			-err,
			"the kernel does not trust the kpcm module's signature: " ENROL);
	/* Lockdown alone answers as if a capability were missing. */
	if (err == -EPERM)
		return kp_fail(
			EPERM,
			"the kernel refuses to load the kpcm module: in a container, load it on the host; under lockdown, " ENROL);
	if (err)
		return kp_fail(-err,
			       "cannot load the kpcm module (%s): see dmesg",
			       strerror(-err));
	return 0;
}

int kp_module_load(void)
{
	struct kpcm_module_file file;
	struct installed kmod = {};
	int err = kpcm_module_file(&file) ?: find(&kmod, NULL) ?: insert(&kmod);

	release(&kmod);
	return err;
}

int kpcm_module_file(struct kpcm_module_file *file)
{
	/* libkmod prints the faults of modprobe.d before it can be hushed. */
	static const char *const no_configuration[] = { NULL };
	struct kmod_list *list = NULL;
	struct installed kmod = {};
	int err = find(&kmod, no_configuration);

	*file = (struct kpcm_module_file){};
	if (!err) {
		KP_COPY(file->path, kmod.get_path(kmod.module));
		kmod.get_info(kmod.module, &list);
		for (struct kmod_list *at = list; at; at = kmod.next(list, at))
			if (!strcmp(kmod.get_key(at), "signer"))
				KP_COPY(file->signer, kmod.get_value(at));
		kmod.free_list(list);
	}
	release(&kmod);
	return err;
}
