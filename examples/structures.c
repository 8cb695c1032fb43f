// Three data structures for dot-ssa-dsg to draw.

#include <stdlib.h>

struct Item {
  int key;
  struct Item *next;
};

static struct Item *push(struct Item *list, int key) {
  struct Item *item = malloc(sizeof *item);
  item->key = key;
  item->next = list;
  return item;
}

int lists(int count) {
  struct Item *even = NULL, *odd = NULL;
  for (int key = 0; key < count; key += 2) {
    even = push(even, key);
    odd = push(odd, key + 1);
  }
  return even->key + odd->key;
}

struct Tree {
  int key;
  struct Tree *left, *right;
};

struct Tree *insert(struct Tree *tree, int key) {
  if (!tree) {
    struct Tree *leaf = calloc(1, sizeof *leaf);
    leaf->key = key;
    return leaf;
  }
  if (key < tree->key)
    tree->left = insert(tree->left, key);
  else
    tree->right = insert(tree->right, key);
  return tree;
}

struct Tree *grow(int count) {
  struct Tree *root = NULL;
  while (count--)
    root = insert(root, count * 7 % 16);
  return root;
}

struct Table {
  size_t size;
  struct Item **buckets;
};

static void add(struct Table *table, int key) {
  struct Item **bucket = &table->buckets[key % table->size];
  *bucket = push(*bucket, key);
}

int hash(int count) {
  struct Table table = {64, calloc(64, sizeof(struct Item *))};
  for (int key = 0; key < count; key++)
    add(&table, key);
  return table.buckets[0]->key;
}
